import type { Dimension, Usage, UsageQuery } from '../contract/api.ts'
import { CURRENCIES, DEEPSEEK } from '../contract/record.ts'
import type { Today } from '../contract/widget.ts'
import type { Store } from '../ledger/store.ts'
import type { Sum, TaggedInterval } from '../ledger/sums.ts'
import { amountsOf, isUnpriced } from '../pricing/cost.ts'
import type { PriceList, Tariff } from '../pricing/price-list.ts'
import { type Interval, intervalOf, QUARTER_MS, type Zone } from '../time/zone.ts'
import { type Lens, zoneOf } from './lens.ts'
import { Tally } from './tally.ts'

const MAX_WARNINGS = 10

/** Time in which prices hold still, and which belongs to one row if rows are days or months. */
interface Stretch {
  atMs: number
  date: string | null
  warning: string | null
}

export function usageReport(store: Store, query: UsageQuery, lens: Lens): Usage {
  const { by } = query
  const zone = zoneOf(query, lens)
  const { intervals, stretches } = cutTime(store, intervalOf(query, zone), by, lens.prices, zone)
  const total = new Tally()
  const rows = new Map<string | null, Tally>()
  const warnings = new Set<string>()

  for (const sum of store.sums.over(intervals, by === 'session')) {
    const { series, measures } = sum
    const stretch = stretches[sum.tag]
    if (!stretch) continue
    const tariff = lens.prices.tariffAt(series, stretch.atMs)
    const amounts = amountsOf(
      { billable: series.billable, usage: series.usage, tokens: measures, uses: measures },
      tariff,
    )
    const key = keyOf(by, sum, stretch, tariff)
    const row = rows.get(key) ?? new Tally()
    rows.set(key, row)
    row.add(series, measures, amounts)
    total.add(series, measures, amounts)
    if (stretch.warning !== null && series.upstream === DEEPSEEK) warnings.add(stretch.warning)
    if (isUnpriced(amounts) && series.usage !== 'none') warnings.add(missingPrice(sum, tariff))
  }

  const start = Number(query.cursor ?? 0)
  const end = start + query.limit
  return {
    by,
    tz: zone.name,
    rows: [...rows]
      .toSorted(by === 'day' || by === 'month' ? byKey : byCost)
      .slice(start, end)
      .map(([key, tally]) => Object.assign({ key }, tally.totals())),
    total: total.totals(),
    next: end < rows.size ? String(end) : null,
    warnings: [...warnings].slice(0, MAX_WARNINGS),
  }
}

export function todayReport(store: Store, lens: Lens, nowMs: number): Today {
  const date = lens.zone.dateAt(nowMs)
  const range = { from: date, to: date }
  const { total } = usageReport(store, { ...range, by: 'upstream', limit: 1 }, lens)
  return { ...total, unmetered: store.notes.countUnmetered(intervalOf(range, lens.zone)) }
}

/** Cuts a range wherever a price or a row changes, and skips the time that has no requests. */
function cutTime(store: Store, range: Interval, by: Dimension, prices: PriceList, zone: Zone) {
  const intervals: TaggedInterval[] = []
  const stretches: Stretch[] = []
  const tags = new Map<string, number>()
  for (let cursorMs = range.fromMs; ;) {
    const firstMs = store.sums.firstRequestFrom(cursorMs)
    if (firstMs === null || firstMs >= range.toMs) return { intervals, stretches }
    const fromMs = Math.max(cursorMs, Math.floor(firstMs / QUARTER_MS) * QUARTER_MS)
    const day = by === 'day' || by === 'month' ? zone.dateAt(fromMs) : null
    // Where clocks go back across midnight, a day returns for a moment after its end.
    const dayEndMs =
      day === null ? Infinity : Math.max(zone.endOf(day), (Math.floor(fromMs / QUARTER_MS) + 1) * QUARTER_MS)
    const toMs = Math.min(range.toMs, prices.regimeEndMs(fromMs), dayEndMs)
    const stretch = {
      atMs: fromMs,
      date: by === 'month' ? (day?.slice(0, 7) ?? null) : day,
      warning: prices.calendar.warningAt(firstMs),
    }
    const name = `${prices.regimeAt(fromMs)} ${stretch.date} ${stretch.warning}`
    const tag = tags.get(name) ?? stretches.push(stretch) - 1
    tags.set(name, tag)
    intervals.push({ tag, fromMs, toMs })
    cursorMs = toMs
  }
}

function keyOf(
  by: Dimension,
  { series, session }: Sum,
  { date }: Stretch,
  { period }: Tariff,
): string | null {
  if (by === 'day' || by === 'month') return date
  if (by === 'session') return session
  if (by === 'period') return period
  // A search or a scan has no model, and is still a line of the bill.
  if (
    by === 'model' &&
    series.model === null &&
    ['search', 'fetch', 'ocr', 'speech', 'files'].includes(series.protocol ?? '')
  )
    return series.protocol
  return series[by]
}

function missingPrice({ series }: Sum, { price }: Tariff): string {
  const subject = `${series.model ?? series.protocol} on ${series.upstream}`
  return price
    ? `The price of ${subject} lacks a rate that was needed: add cacheRead, search or fetch to it in config.yaml.`
    : `There is no price for ${subject}: add one under "prices" in config.yaml.`
}

type Row = [key: string | null, tally: Tally]

function byKey([a]: Row, [b]: Row): number {
  return (a ?? '') < (b ?? '') ? -1 : 1
}

function byCost(a: Row, b: Row): number {
  for (const currency of CURRENCIES) {
    const difference = (b[1].amountIn(currency) ?? 0n) - (a[1].amountIn(currency) ?? 0n)
    if (difference !== 0n) return difference < 0n ? -1 : 1
  }
  return b[1].requests - a[1].requests || byKey(a, b)
}
