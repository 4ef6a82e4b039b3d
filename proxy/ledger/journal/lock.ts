import { join } from 'node:path'
import { touch } from '../sqlite/ledger-file.ts'
import { openSqlite, orClose, SQLITE, sqliteCode } from '../sqlite/sqlite.ts'

export interface Lock {
  close(): void
}

/**
 * Locks a journal, or throws. The system frees the lock when its process dies, which a pid could not show.
 * SQLite is the one portable file lock that Node has.
 */
export function lockJournal(folder: string): Lock {
  const path = join(folder, 'lock')
  touch(path)
  const db = openSqlite(path)
  orClose(db, () => db.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE'))
  return db
}

/** Whether a running process holds a journal. On a read-only disk none can. */
export function isLocked(folder: string): boolean {
  try {
    lockJournal(folder).close()
    return false
  } catch (error) {
    return sqliteCode(error) === SQLITE.busy
  }
}
