import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'

/** A program on the PATH. Tests that need it are skipped without it, except in a full run, which fails. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter)
  const found = names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path))
  if (!found && process.env.FULL_TEST_RUN) throw new Error(`${names[0]} is not installed.`)
  return found
}
