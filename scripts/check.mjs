import { spawnSync } from 'node:child_process'

const CHECKS = ['oxfmt --check', 'oxlint --type-aware --deny-warnings', 'tsc', 'tsc --project plugin/client']

const failed = CHECKS.filter(
  (command) => spawnSync(`npx --no-install ${command}`, { shell: true, stdio: 'inherit' }).status !== 0,
)
if (failed.length > 0) console.error(`Failed: ${failed.join(', ')}`)
process.exitCode = failed.length > 0 ? 1 : 0
