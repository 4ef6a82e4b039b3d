import type { DatabaseSync, StatementSync } from 'node:sqlite'
import { type Facts, TOKEN_KINDS, type Tokens, USE_KINDS, type UseKind } from '../contract/record.ts'
import { type Interval, QUARTER_MS } from '../time/zone.ts'
import { rowsOf } from './sqlite.ts'

/** Each measure, as summed from requests. Times are whole microseconds, so the order of adding does not matter. */
const MEASURES = {
  requests: 'count(*)',
  ...Object.fromEntries([...TOKEN_KINDS, ...USE_KINDS].map((kind) => [kind, `sum(${kind})`])),
  ttftCount: 'count(ttftMs)',
  ttftUs: 'CAST(total(round(ttftMs * 1000)) AS INTEGER)',
  timedTokens: 'sum(iif(generationMs > 0 AND output > 1, output - 1, 0))',
  generationUs: 'CAST(total(iif(generationMs > 0 AND output > 1, round(generationMs * 1000), 0)) AS INTEGER)',
}
const NAMES = Object.keys(MEASURES)
const FROM_REQUESTS = Object.entries(MEASURES)
  .map(([name, sum]) => `${sum} AS ${name}`)
  .join()
const FROM_SUMS = NAMES.map((name) => `sum(${name}) AS ${name}`).join()

const TABLES = {
  quarterSums: {
    keys: 'quarter, series',
    select: `startedAtMs / ${QUARTER_MS}, series`,
    group: '1, 2',
    session: '0',
  },
  sessionSums: {
    keys: 'quarter, series, session',
    select: `startedAtMs / ${QUARTER_MS}, series, coalesce(session, 0)`,
    group: '1, 2, 3',
    session: 'session',
  },
}
type Table = (typeof TABLES)[keyof typeof TABLES]

const summed = ({ select, group }: Table, where: string) =>
  `SELECT ${select}, ${FROM_REQUESTS} FROM requests WHERE ${where} GROUP BY ${group}`

export type Series = Pick<
  Facts,
  | 'upstream'
  | 'protocol'
  | 'model'
  | 'requestedModel'
  | 'project'
  | 'purpose'
  | 'key'
  | 'source'
  | 'usage'
  | 'billable'
>

export type Measures = Tokens &
  Record<UseKind | 'requests' | 'ttftCount' | 'ttftUs' | 'timedTokens' | 'generationUs', number>

/** An interval whose requests are summed together with those of every interval that has the same tag. */
export interface TaggedInterval extends Interval {
  tag: number
}

export interface Sum {
  tag: number
  series: Series
  session: string | null
  measures: Measures
}

type Bounds = [tag: number, from: number, to: number]

/** The aggregates that spare reports from reading every request. */
export class Sums {
  readonly #db: DatabaseSync
  readonly #additions: StatementSync[]
  readonly #firstFrom: StatementSync

  constructor(db: DatabaseSync) {
    this.#db = db
    // A series' counts are all known or all unknown, so adding NULL to NULL is right.
    const additions = NAMES.map((name) => `${name} = ${name} + excluded.${name}`).join()
    this.#additions = Object.entries(TABLES).map(([name, table]) =>
      db.prepare(
        `INSERT INTO ${name} (${table.keys}, ${NAMES.join()}) ${summed(table, 'seq > ?')} ON CONFLICT DO UPDATE SET ${additions}`,
      ),
    )
    this.#firstFrom = db.prepare('SELECT min(startedAtMs) AS ms FROM requests WHERE startedAtMs >= ?')
  }

  /** Call it in the transaction that added the requests. */
  addRequestsAfter(seq: number): void {
    for (const statement of this.#additions) statement.run(seq)
  }

  firstRequestFrom(ms: number): number | null {
    return rowsOf<{ ms: number | null }>(this.#firstFrom, ms)[0]?.ms ?? null
  }

  /** Whole quarters come from the aggregates, and the ragged ends from the requests. */
  over(intervals: TaggedInterval[], bySession: boolean): Sum[] {
    const quarters: Bounds[] = []
    const ends: Bounds[] = []
    for (const { tag, fromMs, toMs } of intervals) {
      const first = Math.ceil(fromMs / QUARTER_MS)
      const last = Math.floor(toMs / QUARTER_MS)
      if (first < last) quarters.push([tag, first, last])
      const ragged: Bounds[] =
        first < last
          ? [
              [tag, fromMs, first * QUARTER_MS],
              [tag, last * QUARTER_MS, toMs],
            ]
          : [[tag, fromMs, toMs]]
      ends.push(...ragged.filter(([, from, to]) => from < to))
    }
    const name = bySession ? 'sessionSums' : 'quarterSums'
    const select = (measures: string, table: string, column: string, bounds: Bounds[]) =>
      rowsOf<Measures & { tag: number; series: number; sessionName: string | null }>(
        this.#db.prepare(`
          WITH bounds AS MATERIALIZED (SELECT value ->> 0 AS tag, value ->> 1 AS low, value ->> 2 AS high FROM json_each(?))
          SELECT *, (SELECT name FROM sessions WHERE id = sessionId) AS sessionName FROM (
            SELECT tag, series, ${TABLES[name].session} AS sessionId, ${measures}
            FROM bounds CROSS JOIN ${table} ON ${column} >= low AND ${column} < high GROUP BY 1, 2, 3)`),
        JSON.stringify(bounds),
      )
    const rows = [
      ...select(FROM_SUMS, name, 'quarter', quarters),
      ...select(FROM_REQUESTS, 'requests', 'startedAtMs', ends),
    ]
    const allSeries = this.#series()
    return rows.map((row) => {
      const series = allSeries.get(row.series)
      if (!series) throw new Error(`The ledger has no series ${row.series}.`)
      return { tag: row.tag, series, session: row.sessionName, measures: row }
    })
  }

  /** How many stored sums differ from what the requests add up to. */
  countWrong(): number {
    return Object.entries(TABLES).reduce((wrong, [name, table]) => {
      const differing = (a: string, b: string) =>
        `SELECT ${table.keys} FROM (SELECT * FROM ${a} EXCEPT SELECT * FROM ${b})`
      const statement = this.#db.prepare(`
        WITH fresh (${table.keys}, ${NAMES.join()}) AS MATERIALIZED (${summed(table, 'true')})
        SELECT count(*) AS count FROM (${differing('fresh', name)} UNION ${differing(name, 'fresh')})`)
      return wrong + Number(statement.get()?.count)
    }, 0)
  }

  #series(): Map<number, Series> {
    const rows = rowsOf<Omit<Series, 'billable'> & { id: number; billable: number }>(
      this.#db.prepare('SELECT * FROM series'),
    )
    return new Map(rows.map((row) => [row.id, { ...row, billable: row.billable === 1 }]))
  }
}
