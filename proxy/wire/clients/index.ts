import { claudeCode } from './claude-code.ts'
import type { Client } from './client.ts'
import { codex } from './codex.ts'
import { dsh } from './dsh.ts'
import { opencode } from './opencode.ts'
import { other } from './other.ts'

export const AGENTS: readonly Client[] = [dsh, claudeCode, codex, opencode]

export const clientNamed = (name: string | null) => AGENTS.find((agent) => agent.name === name) ?? other
