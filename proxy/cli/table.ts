import Table from 'cli-table3'

const EDGES = [
  'top',
  'top-mid',
  'top-left',
  'top-right',
  'bottom',
  'bottom-mid',
  'bottom-left',
  'bottom-right',
  'left',
  'left-mid',
  'mid',
  'mid-mid',
  'right',
  'right-mid',
]
const chars = { ...Object.fromEntries(EDGES.map((edge) => [edge, ''])), middle: '  ' }

/** Lays out rows without borders. The first `textColumns` align left and the rest, which are figures, right. */
export function table(
  rows: string[][],
  { textColumns = 1, firstWidth }: { textColumns?: number; firstWidth?: number } = {},
): string {
  const layout = new Table({
    chars,
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0, compact: true },
    colAligns: rows[0]?.map((_, column) => (column < textColumns ? 'left' : 'right')),
    colWidths: firstWidth === undefined ? [] : [firstWidth],
  })
  layout.push(...rows)
  return layout.toString().replace(/ +$/gm, '')
}
