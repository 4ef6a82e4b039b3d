import { randomBytes } from 'node:crypto'
import { mkdir, rename, rm, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { codeOf } from '../base/errors.ts'
import { OWNER_ONLY } from './paths.ts'

const RENAME_TRIES = 10

export function writeJsonFile(path: string, value: unknown, move = rename): Promise<void> {
  return replaceFile(path, `${JSON.stringify(value, null, 2)}\n`, move)
}

/** Replaces a file whole, so that a reader in another process never sees half of it. */
export async function replaceFile(path: string, text: string, move = rename): Promise<void> {
  const draft = `${path}.${randomBytes(6).toString('hex')}`
  await mkdir(dirname(path), { recursive: true, mode: 0o700 })
  try {
    await writeFile(draft, text, { mode: OWNER_ONLY, flush: true })
    for (let tries = 1; ; tries++) {
      try {
        return await move(draft, path)
      } catch (error) {
        // Windows refuses while a reader or a virus scanner has the file open.
        if (tries === RENAME_TRIES || !['EPERM', 'EBUSY', 'EACCES'].includes(codeOf(error) ?? '')) throw error
        await delay(10 * tries)
      }
    }
  } finally {
    await rm(draft, { force: true })
  }
}
