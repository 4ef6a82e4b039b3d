import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { homeAt } from '../../proxy/home/paths.ts'
import { loadSettings } from '../../proxy/home/settings.ts'
import { atEnd } from './cleanup.ts'

export function tempDirectory(prefix = 'wiremeter-test-') {
  const directory = mkdtempSync(join(tmpdir(), prefix))
  atEnd(() => rmSync(directory, { recursive: true, force: true, maxRetries: 5 }))
  return directory
}

export function tempHome(config) {
  const home = homeAt(tempDirectory())
  if (config !== undefined) writeConfig(home, config)
  return home
}

/** JSON is YAML too. */
export function writeConfig(home, config) {
  writeFileSync(
    home.config,
    typeof config === 'string' || Buffer.isBuffer(config) ? config : JSON.stringify(config),
  )
}

export function settingsWith(config = {}) {
  return loadSettings({ home: tempHome(config) })
}

/** The bytes of every file below a folder. Locks are left alone: closing one would free it. */
export function everythingIn(directory) {
  const files = readdirSync(directory, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile() && entry.name !== 'lock',
  )
  return files.map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1')).join('\n')
}
