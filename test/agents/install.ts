import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const VERSIONS = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@openai/codex': '0.177.4',
  'opencode-ai': '1.19.5',
}
const folder = fileURLToPath(
  new URL(`../../.cache/agents-${Object.values(VERSIONS).join('-')}`, import.meta.url),
)
const installed = join(folder, 'installed')

export const AGENTS_BIN = join(folder, 'node_modules', '.bin')
export const hasAgents = () => existsSync(installed)

/** Installs the makers' own builds of Claude Code, Codex and opencode, once. They are run on Linux only. */
export function setup() {
  if (hasAgents() || process.platform !== 'linux') return
  mkdirSync(folder, { recursive: true })
  // Their install scripts put the program for this machine in its place.
  const allowScripts = Object.fromEntries(Object.keys(VERSIONS).map((name) => [name, true]))
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ dependencies: VERSIONS, allowScripts }))
  const options = { cwd: folder, stdio: 'inherit' }
  if (spawnSync('npm', ['install', '--no-audit', '--no-fund', '--prefix', folder], options).status === 0)
    writeFileSync(installed, '')
  else if (process.env.FULL_TEST_RUN) throw new Error('The agents could not be installed.')
}
