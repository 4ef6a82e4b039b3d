import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf } from '../contract/input.ts'
import { OWNER_ONLY } from '../home/paths.ts'
import { openSqlite } from './sqlite.ts'

export interface Lock {
  close(): void
}

/**
 * Locks a journal, or throws. The system frees the lock when its process dies, which a pid could not show.
 * SQLite is the one portable file lock that Node has.
 */
export function lockJournal(folder: string): Lock {
  const path = join(folder, 'lock')
  try {
    writeFileSync(path, '', { flag: 'wx', mode: OWNER_ONLY })
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error
  }
  const db = openSqlite(path)
  try {
    db.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
    return db
  } catch (error) {
    db.close()
    throw error
  }
}
