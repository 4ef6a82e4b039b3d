import { win32 } from 'node:path'
import { claudeCode } from './claude-code.ts'
import { codex } from './codex.ts'
import { dsh } from './dsh.ts'
import type { Launcher } from './launcher.ts'
import { opencode } from './opencode.ts'
import { sdks } from './sdks.ts'

export const LAUNCHERS: readonly Launcher[] = [claudeCode, codex, opencode, dsh]

export function launcherFor(command: string): Launcher {
  const name = win32
    .basename(command)
    .toLowerCase()
    .replace(/\.(exe|cmd|js)$/, '')
  return LAUNCHERS.find((launcher) => launcher.command === name) ?? sdks
}
