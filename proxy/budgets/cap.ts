import type { Currency, Facts } from '../contract/record.ts'
import type { PricedFacts } from '../pricing/cost.ts'
import { formatMoney, type Money, parseMoney } from '../pricing/money.ts'
import type { PriceList } from '../pricing/price-list.ts'
import { protocolOf } from '../wire/protocols/endpoints.ts'
import type { Gate } from '../wire/relay/observer.ts'
import { type Charge, reservedCharge, settledCharge } from './charge.ts'

export const CAP_NAME = '--max'

/** The most that one process may spend. It counts as a budget does, but in memory, so no other run shares it. */
export class Cap {
  hasRefused = false
  readonly limit: Money
  readonly currency: Currency
  spent: Money = 0n
  readonly #prices: () => PriceList
  readonly #inFlight = new Map<string, Charge>()
  /** A model whose calls it cannot count. */
  #unpriced: string | null = null
  #change = Promise.withResolvers<void>()

  constructor(limit: string, currency: Currency, prices: () => PriceList) {
    this.limit = parseMoney(limit)
    this.currency = currency
    this.#prices = prices
  }

  /** Why it refuses now; null while it does not. */
  get reason(): string | null {
    if (this.#unpriced !== null)
      return `the run's cap cannot hold, since ${this.#unpriced} has no price in ${this.currency}. Add one to the config.`
    return this.spent < this.limit
      ? null
      : `the run's cap is used up: ${formatMoney(this.spent)} of ${formatMoney(this.limit)} ${this.currency}.`
  }

  open(facts: Facts, textBytes: number): void {
    this.#inFlight.set(facts.id, reservedCharge(facts, textBytes, this.#prices()))
  }

  settle({ facts, tariff, amounts }: PricedFacts): void {
    this.#inFlight.delete(facts.id)
    this.spent += this.#amountOf(settledCharge(facts, this.#prices()))
    const lacksPrice =
      facts.usage === 'none' ? !tariff.price && facts.outcome === 'ok' : amounts[this.currency] === null
    if (facts.billable && lacksPrice) this.#unpriced = `${facts.model ?? facts.protocol} on ${facts.upstream}`
    this.#change.resolve()
    this.#change = Promise.withResolvers()
  }

  /** While the calls in flight may use up the rest, a further one waits for them. */
  readonly check: Gate = ({ method, target, isUpgrade }) => {
    if (protocolOf(method, target, isUpgrade) === null) return null
    const message = this.reason
    if (message === null) {
      const reserved = [...this.#inFlight.values()].reduce((sum, charge) => sum + this.#amountOf(charge), 0n)
      return this.spent + reserved < this.limit ? null : this.#change.promise
    }
    const isRetry = this.hasRefused
    this.hasRefused = true
    return { code: 'budget_exceeded', budget: CAP_NAME, message, isRetry }
  }

  #amountOf(charge: Charge): Money {
    const { count, amounts } = charge.debitFor({})
    return count > 0 ? (amounts[this.currency] ?? 0n) : 0n
  }
}
