import { LRUCache } from 'lru-cache'
import type { Dimension, Selection, Usage } from '../contract/api.ts'
import { CURRENCIES, DEEPSEEK } from '../contract/record.ts'
import { modelKeyOf } from '../ledger/series-filter.ts'
import type { Store } from '../ledger/store.ts'
import { isUnpriced } from '../pricing/cost.ts'
import type { PriceList } from '../pricing/price-list.ts'
import { intervalOf, QUARTER_MS, type Zone } from '../time/zone.ts'
import { type Lens, zoneOf } from './lens.ts'
import { lineOfRequest } from './line.ts'
import { type Found, scan } from './scan.ts'
import { Tally } from './tally.ts'

const MAX_WARNINGS = 10
/** With more new requests than this, the stored sums are quicker than adding them one by one. */
const MAX_CATCH_UP = 5000
const MAX_MEMO_ROWS = 60_000

type Row = [key: string | null, tally: Tally]

/** The totals of a selection, by one dimension. */
export class Breakdown {
  readonly total = new Tally()
  /** The newest request that it includes. */
  seq = 0
  readonly #by: Dimension
  readonly #prices: PriceList
  readonly #tallies = new Map<string | null, Tally>()
  readonly #rows: Row[] = []
  readonly #warnings = new Set<string>()
  readonly #unpriced = new Map<string, Usage['unpricedModels'][number]>()
  #isSorted = true

  constructor(by: Dimension, prices: PriceList) {
    this.#by = by
    this.#prices = prices
  }

  /** Days and months in order of time, and other rows dearest first. */
  get rows(): readonly Row[] {
    if (!this.#isSorted) this.#rows.sort(this.#by === 'day' || this.#by === 'month' ? byKey : byCost)
    this.#isSorted = true
    return this.#rows
  }

  get remarks(): Pick<Usage, 'warnings' | 'unpricedModels'> {
    const dearest = [...this.#unpriced.values()].toSorted((a, b) => b.requests - a.requests)
    return {
      warnings: [...this.#warnings].slice(0, MAX_WARNINGS),
      unpricedModels: dearest.slice(0, MAX_WARNINGS),
    }
  }

  add(found: Found): void {
    const { line, atMs } = found
    const key = keyOf(this.#by, found)
    let tally = this.#tallies.get(key)
    if (!tally) {
      this.#tallies.set(key, (tally = new Tally()))
      this.#rows.push([key, tally])
    }
    tally.add(line)
    this.total.add(line)
    this.#isSorted = false

    const { upstream, model, protocol, usage } = line.series
    const calendarWarning = upstream === DEEPSEEK ? this.#prices.calendar.warningAt(atMs) : null
    if (calendarWarning !== null) this.#warnings.add(calendarWarning)
    if (!isUnpriced(line.amounts) || usage === 'none') return
    const subject = `${model ?? protocol} on ${upstream}`
    if (model !== null)
      this.#unpriced.set(subject, {
        upstream,
        model,
        requests: (this.#unpriced.get(subject)?.requests ?? 0) + line.measures.requests,
      })
    this.#warnings.add(
      line.tariff.price
        ? `The price of ${subject} lacks a rate that was needed: add cacheRead, search or fetch to it in config.yaml.`
        : `There is no price for ${subject}: add one under "prices" in config.yaml.`,
    )
  }
}

export type Memos = LRUCache<string, Breakdown>

export function createMemos(): Memos {
  return new LRUCache({ max: 40, maxSize: MAX_MEMO_ROWS, sizeCalculation: ({ rows }) => rows.length + 1 })
}

/** The first answer reads the stored sums. A later one only adds the requests that have come since. */
export function breakdownOf(store: Store, by: Dimension, selection: Selection, lens: Lens): Breakdown {
  const { prices, memos } = lens
  const zone = zoneOf(selection, lens)
  const range = intervalOf(selection, zone)
  const { model, upstream, project, purpose, key, without } = selection
  const name = JSON.stringify([
    store.identity,
    store.deletions.generation,
    by,
    zone.name,
    range,
    model,
    upstream,
    project,
    purpose,
    key,
    without,
  ])
  const lastSeq = store.requests.lastSeq()
  // It is taken out while it changes, so that a query that fails leaves nothing half added.
  let breakdown = memos?.get(name)
  memos?.delete(name)

  if (breakdown && lastSeq - breakdown.seq <= MAX_CATCH_UP) {
    for (const facts of store.requests.addedAfter(breakdown.seq, selection)) {
      const { startedAtMs: atMs, session } = facts
      if (atMs >= range.fromMs && atMs < range.toMs)
        breakdown.add({
          line: lineOfRequest(facts, prices),
          span: spanAt(by, zone, atMs).span,
          session,
          atMs,
        })
    }
  } else {
    breakdown = new Breakdown(by, prices)
    const apart = by === 'project' || by === 'purpose' || by === 'key' || by === 'session' ? by : null
    for (const found of scan(store, prices, {
      range,
      labels: selection,
      apart,
      spanAt: (ms) => spanAt(by, zone, ms),
    }))
      breakdown.add(found)
  }
  breakdown.seq = lastSeq
  memos?.set(name, breakdown)
  return breakdown
}

function spanAt(by: Dimension, zone: Zone, ms: number): { span: string; endMs: number } {
  if (by !== 'day' && by !== 'month') return { span: '', endMs: Infinity }
  const day = zone.dateAt(ms)
  // Where clocks go back across midnight, a day returns for a moment after its end.
  return {
    span: by === 'day' ? day : day.slice(0, 7),
    endMs: Math.max(zone.endOf(day), (Math.floor(ms / QUARTER_MS) + 1) * QUARTER_MS),
  }
}

function keyOf(by: Dimension, { line: { series, tariff }, span, session }: Found): string | null {
  if (by === 'day' || by === 'month') return span
  if (by === 'session') return session
  if (by === 'period') return tariff.period
  return by === 'model' ? modelKeyOf(series) : series[by]
}

function byKey([a]: Row, [b]: Row): number {
  return (a ?? '') < (b ?? '') ? -1 : 1
}

function byCost(a: Row, b: Row): number {
  for (const currency of CURRENCIES) {
    const [first, second] = [a[1].amountIn(currency) ?? 0n, b[1].amountIn(currency) ?? 0n]
    if (first !== second) return first > second ? -1 : 1
  }
  return b[1].counts.requests - a[1].counts.requests || byKey(a, b)
}
