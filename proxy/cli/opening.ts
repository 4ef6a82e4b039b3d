// What `report` answers first: the last days by client, the month, and whether the provider is slow now.
import { addDays } from '../base/dates.ts'
import { duration, speed } from '../base/durations.ts'
import { isEmpty, isShort } from '../contract/completeness.ts'
import type { Currency } from '../contract/record.ts'
import type { SpeedRow, Speeds, Summary } from '../contract/reports.ts'
import type { Usage } from '../contract/usage.ts'
import { amountText, costCell, costText, plural, printable } from './format.ts'
import { table } from './table.ts'

const DAYS = 7
const MAX_CLIENTS = 6
const COLUMN_WIDTH = 13
/** A median has to be this many times worse than usual to be called slow. */
const SLOW = 1.5

export const lastDays = (today: string) => Array.from({ length: DAYS }, (_, back) => addDays(today, -back))

/** `days` has each of the last days by client, and `week` all of them together. */
export function daysByClient(
  days: Map<string, Usage>,
  week: Usage,
  currency: Currency,
  width: number,
): string {
  if (isEmpty(week.total)) return `No requests in the last ${DAYS} days.`
  const room = Math.max(Math.min(Math.floor(width / COLUMN_WIDTH) - 2, MAX_CLIENTS), 1)
  const clients = week.rows.slice(0, room).map(({ key }) => key)
  const lineOf = (name: string, { rows, total }: Usage) => [
    name,
    ...clients
      .map((client) => rows.find(({ key }) => key === client))
      .map((row) => (row ? costCell(row, currency) : '- ')),
    isEmpty(total) ? '- ' : costCell(total, currency),
  ]
  const others = week.rows.length - clients.length
  return [
    table([
      [
        currency,
        ...clients.map((client) => `${printable(client ?? '(unknown)').slice(0, COLUMN_WIDTH - 2)} `),
        'All ',
      ],
      ...Array.from(days, ([date, usage], back) => lineOf(['Today', 'Yesterday'][back] ?? date, usage)),
      lineOf(`${DAYS} days`, week),
    ]),
    ...(others > 0 ? [`"All" includes ${plural(others, 'more client')}: see --by client.`] : []),
  ].join('\n')
}

export function monthLine({ month, forecast }: Summary, currency: Currency): string {
  const heading =
    forecast && `, heading for ${amountText(forecast, currency)}${isShort(month, currency) ? '+' : ''}`
  return `This month: ${costText(month, currency)}${heading ?? ''}.`
}

export function speedLines({ lastHour }: Speeds): string[] {
  if (lastHour.length === 0)
    return ['Speed now: unknown. The last hour and the time before it have too few streams to compare.']
  return lastHour.map(({ now, usual }) => {
    const isSlower =
      now.ttftMs.median > SLOW * usual.ttftMs.median ||
      (now.tps?.median ?? Infinity) * SLOW < (usual.tps?.median ?? 0)
    return `${printable(now.key ?? '(none)')} is ${isSlower ? 'slower than' : 'no slower than'} usual: ${figuresOf(now)} in the last hour, against ${figuresOf(usual)}.`
  })
}

const figuresOf = ({ ttftMs, tps }: SpeedRow) =>
  `TTFT ${duration(ttftMs.median)}${tps ? ` and ${speed(tps.median)} tok/s` : ''}`
