import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

const VERSION = '0.2.1rc2'
const folder = fileURLToPath(new URL(`../../.cache/dsh-${VERSION}`, import.meta.url))

export const DSH = `${folder}/bin/dsh`

/** Installs DeepSeek's own build of DSH, once. Without Python, the tests that need it are skipped. */
export function setup() {
  if (existsSync(DSH) || process.platform === 'win32') return
  const run = (command, ...args) => spawnSync(command, args, { stdio: 'inherit' }).status === 0
  const installed =
    run('python3', '-m', 'venv', folder) &&
    run(`${folder}/bin/pip`, 'install', '--quiet', `deepseek-harness-runtime-bin==${VERSION}`)
  if (!installed && process.env.FULL_TEST_RUN) throw new Error('DSH could not be installed.')
}
