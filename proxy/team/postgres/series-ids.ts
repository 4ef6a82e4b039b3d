import { hash } from 'node:crypto'
import { NOT_SHARED, type SharedRecord } from '../../contract/shipping.ts'
import { modelKeyOf } from '../../ledger/series-filter.ts'
import { PRICED_BY, seriesOf } from '../../ledger/series.ts'
import type { Query } from './database.ts'

/** The id of each record's series, and of its kind. */
export async function seriesFor(records: SharedRecord[], member: string, query: Query) {
  const rows = new Map<string, { digest: string; kind: string; labels: object }>()
  const rowOf = (labels: object, kind?: string) => {
    const text = JSON.stringify(labels)
    const digest = rows.get(text)?.digest ?? hash('sha256', text, 'base64')
    if (!rows.has(text)) rows.set(text, { digest, kind: kind ?? digest, labels })
    return digest
  }
  const known = new Map<string, { series: string; kind: string }>()
  const digests = records.map((record) => {
    const series = seriesOf({ ...record, ...NOT_SHARED, member, profile: undefined })
    const name = JSON.stringify(series)
    let found = known.get(name)
    if (!found) {
      const modelKey = modelKeyOf(series)
      const kind = rowOf({
        ...Object.fromEntries(PRICED_BY.map((label) => [label, series[label]])),
        modelKey,
      })
      known.set(name, (found = { kind, series: rowOf({ ...series, modelKey }, kind) }))
    }
    return found
  })
  const stored = await query<{ id: number; digest: string }>(
    `WITH given AS (SELECT *, (SELECT id FROM series WHERE digest = given.digest) AS id FROM jsonb_to_recordset($1) given (digest text, kind text, labels jsonb)),
    added AS (INSERT INTO series (digest, kind, labels) SELECT digest, kind, labels FROM given WHERE id IS NULL RETURNING id, digest)
    SELECT id, digest FROM added UNION ALL SELECT id, digest FROM given WHERE id IS NOT NULL`,
    [JSON.stringify([...rows.values()])],
  )
  const ids = new Map(stored.map(({ id, digest }) => [digest, id]))
  return digests.map(({ series, kind }) => ({ series: ids.get(series), kind: ids.get(kind) }))
}
