import { Readable } from 'node:stream'
import { stringify } from 'csv-stringify'
import { CURRENCIES, type RequestRecord, TOKEN_KINDS, USE_KINDS } from '../contract/record.ts'

export const EXPORT_FORMATS = ['jsonl', 'csv'] as const
export type ExportFormat = (typeof EXPORT_FORMATS)[number]

const CSV_COLUMNS = [
  ...'id startedAt upstream protocol model requestedModel status outcome error finish usage source period'.split(
    ' ',
  ),
  ...TOKEN_KINDS.map((kind) => ({ key: `tokens.${kind}`, header: kind })),
  ...USE_KINDS.map((kind) => ({ key: `uses.${kind}`, header: kind })),
  ...CURRENCIES.map((currency) => ({ key: `cost.${currency}`, header: `cost${currency}` })),
  ...'ttftMs durationMs tps session parent turn project purpose key'.split(' '),
]

function* jsonLines(records: Iterable<RequestRecord>): Generator<string> {
  for (const record of records) yield `${JSON.stringify(record)}\n`
}

export function exportStream(records: Iterable<RequestRecord>, format: ExportFormat): Readable {
  if (format === 'jsonl') return Readable.from(jsonLines(records))
  // The mark tells Excel that this is UTF-8, and the escape keeps a label such as =1+1 from running.
  const csv = stringify({
    columns: CSV_COLUMNS,
    header: true,
    bom: true,
    escape_formulas: true,
    record_delimiter: 'windows',
    quoted_match: /[\r\n]/,
  })
  return Readable.from(records).compose<Readable>(csv)
}
