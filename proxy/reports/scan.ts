import { type Interval, QUARTER_MS } from '../base/zone.ts'
import type { LabelFilter } from '../ledger/series-filter.ts'
import type { GroupBy, Sum, SumSource, TaggedInterval } from '../ledger/store.ts'
import type { PriceList } from '../pricing/price-list.ts'
import { type Line, lineOf } from './line.ts'

export interface Scan {
  range: Interval
  labels: LabelFilter
  apart: GroupBy
  withProfiles?: boolean
  /** Names the span of time, such as a day, that an instant is in, and says when that ends. */
  spanAt(ms: number): { span: string; endMs: number }
}

export interface Found {
  line: Line
  span: string
  session: string | null
  profile?: Sum['profile']
  /** An instant at which the line's prices and span hold, near its first request. */
  atMs: number
}

type Stretch = Pick<Found, 'span' | 'atMs'> & { pricedAtMs: number }

/** Cuts a range wherever a price or a span changes, skips the time that has no requests, and prices each sum once. */
export async function scan(sums: SumSource, prices: PriceList, query: Scan): Promise<Iterable<Found>> {
  const { range } = query
  const intervals: TaggedInterval[] = []
  const stretches: Stretch[] = []
  const tags = new Map<string, number>()
  for (let cursorMs = range.fromMs; ;) {
    const atMs = await sums.firstRequestFrom(cursorMs)
    if (atMs === null || atMs >= range.toMs) break
    const fromMs = Math.max(cursorMs, Math.floor(atMs / QUARTER_MS) * QUARTER_MS)
    const { span, endMs } = query.spanAt(fromMs)
    const name = `${prices.regimeAt(fromMs)} ${span} ${prices.calendar.yearWithoutHolidays(atMs)}`
    const tag = tags.get(name) ?? stretches.push({ span, pricedAtMs: fromMs, atMs }) - 1
    tags.set(name, tag)
    cursorMs = Math.min(range.toMs, prices.regimeEndMs(fromMs), endMs)
    intervals.push({ tag, fromMs, toMs: cursorMs })
  }
  return priced(await sums.over(intervals, query.apart, query.labels, query.withProfiles), stretches, prices)
}

function* priced(sums: Iterable<Sum>, stretches: Stretch[], prices: PriceList): Generator<Found> {
  for (const { tag, series, session, measures, profile } of sums) {
    const stretch = stretches[tag]
    if (stretch)
      yield {
        line: lineOf(series, measures, prices, stretch.pricedAtMs),
        span: stretch.span,
        session,
        profile,
        atMs: stretch.atMs,
      }
  }
}
