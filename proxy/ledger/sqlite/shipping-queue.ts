import { hash } from 'node:crypto'
import type { DatabaseSync } from 'node:sqlite'
import { MAX_BATCH_RECORDS } from '../../contract/limits.ts'
import { sharedLabels } from '../../contract/projects.ts'
import { type Batch, type Cursor, sharedOf, SharedRecord, START } from '../../contract/shipping.ts'
import type { Backlog, Membership, Projects } from '../../contract/team.ts'
import type { RequestReader } from './request-reader.ts'
import { rowsOf } from './sqlite.ts'

export interface Shipment {
  home: string
  projects: Projects
  toolNames: boolean
  /** Where the collector last had a stream of this home. */
  cursor: (Cursor & { stream: string }) | null
}

export interface NextBatch {
  stream: string
  /** Sending it would change nothing. */
  isEmpty: boolean
  lastSeq: number
  /** A `Batch`. It is made into text here, off the relay's thread. */
  json: string
}

const digest = (...parts: unknown[]) => hash('sha256', JSON.stringify(parts)).slice(0, 32)

/** What a member's ledger has for its team. The ledger itself is the queue, so a backlog needs no room of its own. */
export class ShippingQueue {
  readonly #db: DatabaseSync
  readonly #requests: RequestReader
  readonly #file: string

  /** `file` tells this ledger from a copy of it. */
  constructor(db: DatabaseSync, requests: RequestReader, file: string) {
    this.#db = db
    this.#requests = requests
    this.#file = file
  }

  next(shipment: Shipment, maxBytes: number): NextBatch {
    const { home, projects, cursor } = shipment
    const stream = this.#streamOf(shipment)
    const lastSeq = this.#requests.lastSeq()
    const batchOf = (batch: Omit<Batch, 'home' | 'stream'>, isEmpty: boolean) => ({
      stream,
      isEmpty,
      lastSeq,
      json: JSON.stringify({ home, stream, ...batch }),
    })
    if (cursor?.stream !== stream)
      return batchOf({ after: 0, through: START, records: [], outdone: [] }, false)

    // A ledger that was put back from a backup has other records under the same numbers, so all of it is sent again.
    const after = this.#cursorAt(cursor.seq).anchor === cursor.anchor ? cursor.seq : null
    const found = this.#requests.inSeriesAfter(after ?? 0, this.#seriesOf(projects), MAX_BATCH_RECORDS)
    const outdone = this.#supersededAfter(after ?? 0, projects)
    for (let count = found.length; ; count = Math.ceil(count * 0.7) - 1) {
      const taken = found.slice(0, Math.max(count, 1))
      const isAll = taken.length === found.length && found.length < MAX_BATCH_RECORDS
      const throughSeq = isAll ? lastSeq : (taken.at(-1)?.seq ?? lastSeq)
      const batch = {
        after,
        through: this.#cursorAt(throughSeq),
        records: taken.map(({ facts }) => sharedOf(facts, shipment)),
        outdone: outdone.filter(({ seq }) => seq <= throughSeq).map(({ id }) => id),
      }
      const next = batchOf(batch, after !== null && taken.length + batch.outdone.length === 0)
      if (count <= 1 || Buffer.byteLength(next.json) <= maxBytes) return next
    }
  }

  backlog(shipment: Shipment, nowMs: number): Backlog {
    const { projects, cursor } = shipment
    const afterSeq = cursor?.stream === this.#streamOf(shipment) ? cursor.seq : 0
    const statement = this.#db
      .prepare(`SELECT count(*) AS records, min(startedAtMs + coalesce(durationMs, 0)) AS oldestMs
      FROM requests WHERE seq > ? AND series IN (SELECT value FROM json_each(?))`)
    const [{ records, oldestMs } = { records: 0, oldestMs: null }] = rowsOf<{
      records: number
      oldestMs: number | null
    }>(statement, afterSeq, JSON.stringify(this.#seriesOf(projects)))
    return { records, lagMs: Math.max(Math.round(nowMs - (oldestMs ?? nowMs)), 0) }
  }

  preview({
    projects,
    toolNames,
  }: Pick<Shipment, 'projects' | 'toolNames'>): Pick<Membership, 'projects' | 'sample'> {
    const series = this.#seriesOf(projects)
    const statement = this.#db.prepare(
      'SELECT seq FROM requests WHERE series IN (SELECT value FROM json_each(?)) ORDER BY seq DESC LIMIT 1',
    )
    const [newest] = series.length === 0 ? [] : rowsOf<{ seq: number }>(statement, JSON.stringify(series))
    const [sample] = newest ? this.#requests.inSeriesAfter(newest.seq - 1, series, 1) : []
    return {
      projects: this.#requests.labelValues('project').toSorted(),
      sample: sample ? sharedOf(sample.facts, { toolNames }) : null,
    }
  }

  #streamOf({ home, projects }: Shipment): string {
    return digest(home, this.#file, projects)
  }

  #cursorAt(seq: number): Cursor {
    const id = this.#db.prepare('SELECT id FROM requests WHERE seq = ?').get(seq)?.id
    return { seq, anchor: id === undefined ? '' : digest(id) }
  }

  #sharing(projects: Projects): (project: string | null) => boolean {
    if (projects === 'all') return () => true
    const shared = new Set<string | null>(sharedLabels(projects, this.#requests.labelValues('project')))
    return (project) => shared.has(project)
  }

  #seriesOf(projects: Projects): number[] {
    const isShared = this.#sharing(projects)
    return rowsOf<{ id: number; project: string | null }>(this.#db.prepare('SELECT id, project FROM series'))
      .filter(({ project }) => isShared(project))
      .map(({ id }) => id)
  }

  #supersededAfter(seq: number, projects: Projects) {
    const isShared = this.#sharing(projects)
    const statement = this.#db.prepare('SELECT seq, id, project FROM outdone WHERE seq > ?')
    return rowsOf<{ seq: number; id: string; project: string | null }>(statement, seq).filter(
      ({ id, project }) => isShared(project) && SharedRecord.shape.id.safeParse(id).success,
    )
  }
}
