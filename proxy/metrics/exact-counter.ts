import { recordOf } from '../base/record-of.ts'
import { type Cost, CURRENCIES } from '../contract/record.ts'
import { formatMoney, type Money } from '../pricing/money.ts'
import { METRICS } from './declarations.ts'
import { Counter, Gauge, type Registry } from './prometheus.ts'

export interface Declaration {
  name: string
  help: string
  labelNames: readonly string[]
}

export interface Cell<T> {
  sum: T
}

const areEqual = (a: string[], b: string[]) => a.every((value, index) => value === b[index])

/** A counter whose series are added to directly: exactly, and without looking up their labels for each request. */
export class ExactCounter<T extends number | Money> {
  readonly #series = new Map<string, Cell<T> & { values: string[] }>()
  readonly #zero: T
  /** Requests come in runs of one model, and comparing a few values is quicker than making their key. */
  #recent: (Cell<T> & { values: string[] })[] = []

  constructor(declaration: Declaration, registry: Registry, zero: T) {
    this.#zero = zero
    const counter = new Counter({
      ...declaration,
      registers: [registry],
      collect: () => {
        counter.reset()
        for (const { values, sum } of this.#series.values())
          counter.labels(...values).inc(typeof sum === 'bigint' ? Number(formatMoney(sum)) : sum)
      },
    })
  }

  /** The series with these values of the declared labels. From now on a scrape has it. */
  of(...values: string[]): Cell<T> {
    for (const recent of this.#recent) if (areEqual(recent.values, values)) return recent
    const key = values.join('\0')
    let series = this.#series.get(key)
    if (!series) this.#series.set(key, (series = { values, sum: this.#zero }))
    this.#recent = [series, ...this.#recent.slice(0, 1)]
    return series
  }
}

export function gaugesOf<Name extends keyof typeof METRICS>(registry: Registry, names: Name[]) {
  return recordOf(names, (name) => new Gauge<string>({ ...METRICS[name], registers: [registry] }))
}

/** A currency in which the cost is unknown gets no series. */
export function setCost(gauge: Gauge, cost: Cost | null | undefined, labels = {}): void {
  for (const currency of CURRENCIES)
    if (cost?.[currency] != null) gauge.set({ ...labels, currency }, Number(cost[currency]))
}
