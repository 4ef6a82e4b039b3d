import { randomUUID } from 'node:crypto'
import { statSync } from 'node:fs'
import type { DatabaseSync } from 'node:sqlite'
import type { Message } from '../../base/errors.ts'
import type { Note } from '../../contract/notes.ts'
import type { Facts } from '../../contract/record.ts'
import { ledgerError, vanished } from '../errors.ts'
import type { Awaitable, Store, StoreSource } from '../store.ts'
import { checkpointIfDue, emptyLog } from './checkpoints.ts'
import { checkPages, openDatabase, versionOf } from './database.ts'
import { Deletions } from './deletions.ts'
import { Explanations } from './explanations.ts'
import { sizeOf } from './ledger-file.ts'
import { Notes } from './notes.ts'
import { Profiles } from './profiles.ts'
import { ProjectNames } from './projects.ts'
import { RequestReader } from './request-reader.ts'
import { RequestWriter } from './request-writer.ts'
import { ShippingQueue } from './shipping-queue.ts'
import { transaction } from './sqlite.ts'
import { Sums } from './sums.ts'

export interface JournalMark {
  owner: string
  segment: string
  foldedBytes: number
}

/** One connection to the ledger. It blocks, so a proxy keeps it off the relay's thread. */
export class SqliteStore implements Store, StoreSource<SqliteStore> {
  readonly identity = randomUUID()
  readonly requests: RequestReader
  readonly sums: Sums
  readonly notes: Notes
  readonly explanations: Explanations
  readonly deletions: Deletions
  readonly shipping: ShippingQueue
  readonly projects: ProjectNames
  readonly #path: string
  readonly #db: DatabaseSync
  readonly #writer: RequestWriter
  readonly #file: bigint | undefined

  /** `waitMs` is how long to wait for another process's lock. */
  constructor(path: string, waitMs: number, db = openDatabase(path, waitMs)) {
    this.#path = path
    this.#db = db
    try {
      this.#file = fileAt(path)
      this.projects = new ProjectNames(this.#db)
      const profiles = new Profiles(this.#db)
      this.#writer = new RequestWriter(this.#db, this.projects, profiles)
      this.requests = new RequestReader(this.#db, profiles)
      this.sums = new Sums(this.#db, profiles)
      this.notes = new Notes(this.#db, this.projects)
      this.explanations = new Explanations(this.#db)
      this.deletions = new Deletions(this.#db, this.sums, profiles)
      this.shipping = new ShippingQueue(this.#db, this.requests, String(this.#file))
    } catch (error) {
      this.#db.close()
      throw error
    }
  }

  /** The path now leads to another file or to none, so what is written here would be lost. */
  get isDetached(): boolean {
    return fileAt(this.#path) !== this.#file || (this.#file !== undefined && sizeOf(this.#path) === 0)
  }

  /** Says so if this ledger was started in the place of one that had vanished. */
  get loss(): Message | null {
    const atMs = this.#db.prepare('SELECT max(atMs) AS atMs FROM losses').get()?.atMs
    return typeof atMs === 'number' ? vanished(this.#path, atMs) : null
  }

  forgetLoss(): void {
    this.write(() => this.#db.exec('DELETE FROM losses'))
  }

  /** Adds all or none, and says how many were new. */
  add(records: readonly Facts[], notes: readonly Note[] = [], mark?: JournalMark): number {
    return this.#transaction('IMMEDIATE', () => {
      const lastSeq = this.requests.lastSeq()
      this.projects.reload()
      const added = this.#writer.add(records)
      if (added > 0) this.sums.addRequestsAfter(lastSeq)
      for (const note of notes) this.notes.add(note)
      if (mark)
        this.#db
          .prepare('INSERT OR REPLACE INTO journalMarks VALUES (?, ?, ?)')
          .run(mark.owner, mark.segment, mark.foldedBytes)
      return added
    })
  }

  /** Makes several changes as one. */
  write<T>(changes: () => T): T {
    return this.#transaction('IMMEDIATE', changes)
  }

  read<T>(queries: () => T): T {
    return this.#transaction('DEFERRED', queries)
  }

  /** Nothing else may use this connection until it is over. */
  async inTransaction<T>(mode: 'read' | 'write', work: (store: SqliteStore) => Awaitable<T>): Promise<T> {
    this.#db.exec(mode === 'write' ? 'BEGIN IMMEDIATE' : 'BEGIN')
    try {
      this.#checkIsCurrent(mode === 'write')
      const result = await work(this)
      this.#db.exec('COMMIT')
      return result
    } finally {
      if (this.#db.isTransaction) this.#db.exec('ROLLBACK')
    }
  }

  foldedBytes(owner: string, segment: string): number {
    const mark = this.#db
      .prepare('SELECT foldedBytes FROM journalMarks WHERE owner = ? AND segment = ?')
      .get(owner, segment)
    return Number(mark?.foldedBytes ?? 0)
  }

  forgetMarks(owner: string, throughSegment: string): void {
    this.#transaction('IMMEDIATE', () =>
      this.#db
        .prepare('DELETE FROM journalMarks WHERE owner = ? AND segment <= ?')
        .run(owner, throughSegment),
    )
  }

  /** Throws unless a write could begin now. */
  checkWritable(): void {
    this.#transaction('IMMEDIATE', () => {})
  }

  /** The write-ahead log still holds what was deleted. While another process reads, it stays until it is overwritten. */
  emptyLog(): void {
    emptyLog(this.#db, this.#path)
  }

  checkPages(): void {
    checkPages(this.#db, this.#path)
  }

  close(): void {
    this.#db.close()
  }

  /** A newer wiremeter may have migrated the ledger since it was opened, or a repair replaced it. */
  #checkIsCurrent(willWrite: boolean): void {
    versionOf(this.#db, this.#path)
    if (willWrite && this.isDetached) throw ledgerError('locked', this.#path, 'it has just been replaced')
  }

  #transaction<T>(mode: 'IMMEDIATE' | 'DEFERRED', work: () => T): T {
    if (this.#db.isTransaction) return work()
    const writesFile = mode === 'IMMEDIATE' && this.#file !== undefined
    const result = transaction(this.#db, mode, () => {
      this.#checkIsCurrent(writesFile)
      return work()
    })
    if (writesFile) checkpointIfDue(this.#db, this.#path)
    return result
  }
}

function fileAt(path: string): bigint | undefined {
  return statSync(path, { bigint: true, throwIfNoEntry: false })?.ino
}
