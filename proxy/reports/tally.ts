import type { Totals } from '../contract/api.ts'
import {
  CURRENCIES,
  type Currency,
  perCurrency,
  TOKEN_KINDS,
  type Tokens,
  UNKNOWN_TOKENS,
  USE_KINDS,
  usesIn,
} from '../contract/record.ts'
import type { Measures, Series } from '../ledger/sums.ts'
import { type Amounts, costOf, isUnpriced, speedOf } from '../pricing/cost.ts'
import type { Money } from '../pricing/money.ts'

/** Adds up priced requests, and keeps count of what the total leaves out. */
export class Tally {
  requests = 0
  readonly #tokens: Tokens = { ...UNKNOWN_TOKENS }
  readonly #uses = { search: 0, fetch: 0, imageSearch: 0 }
  readonly #amounts = perCurrency((): Money => 0n)
  readonly #unpricedIn = perCurrency(() => 0)
  #billable = 0
  #estimated = 0
  #unpriced = 0
  #unknownTokens = 0
  #imported = 0
  #ttftCount = 0
  #ttftUs = 0
  #timedTokens = 0
  #generationUs = 0

  add(series: Pick<Series, 'source' | 'billable' | 'usage'>, measures: Measures, amounts: Amounts): void {
    const { requests } = measures
    this.requests += requests
    if (series.source === 'import') this.#imported += requests
    this.#ttftCount += measures.ttftCount
    this.#ttftUs += measures.ttftUs
    this.#timedTokens += measures.timedTokens
    this.#generationUs += measures.generationUs
    if (!series.billable) return

    this.#billable += requests
    if (series.usage === 'estimated') this.#estimated += requests
    if (isUnpriced(amounts)) this.#unpriced += requests
    if (measures.input === null || measures.output === null) this.#unknownTokens += requests
    for (const kind of TOKEN_KINDS) {
      const count = measures[kind]
      if (count !== null) this.#tokens[kind] = (this.#tokens[kind] ?? 0) + count
    }
    for (const kind of USE_KINDS) this.#uses[kind] += measures[kind]
    for (const currency of CURRENCIES) {
      const amount = amounts[currency]
      if (amount === null) this.#unpricedIn[currency] += requests
      else this.#amounts[currency] += amount
    }
  }

  /** Null if something was billable and none of it has a price in this currency. */
  amountIn(currency: Currency): Money | null {
    return this.#billable > 0 && this.#unpricedIn[currency] === this.#billable
      ? null
      : this.#amounts[currency]
  }

  totals(): Totals {
    return {
      requests: this.requests,
      tokens:
        this.#billable === 0
          ? { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, reasoning: 0 }
          : { ...this.#tokens },
      uses: usesIn(this.#uses),
      cost: costOf(perCurrency((currency) => this.amountIn(currency))),
      estimated: this.#estimated,
      unpriced: this.#unpriced,
      unpricedIn: { ...this.#unpricedIn },
      unknownTokens: this.#unknownTokens,
      imported: this.#imported,
      ttftMs: this.#ttftCount === 0 ? null : Math.round(this.#ttftUs / this.#ttftCount / 100) / 10,
      tps: speedOf(this.#timedTokens, this.#generationUs / 1000),
    }
  }
}
