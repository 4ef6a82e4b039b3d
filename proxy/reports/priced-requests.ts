import { BILLED_TOKEN_KINDS } from '../contract/part-kinds.ts'
import { type Cost, type Currency, type Facts, perCurrency, USE_KINDS } from '../contract/record.ts'
import type { Totals } from '../contract/usage.ts'
import type { CostPart, WorkingLine } from '../contract/widget.ts'
import { costOf } from '../pricing/cost.ts'
import type { Money } from '../pricing/money.ts'
import type { PriceList } from '../pricing/price-list.ts'
import { type BilledKind, listedRate } from '../pricing/rates.ts'
import { type Line, lineOfRequest } from './line.ts'
import { Tally } from './tally.ts'

/** One request with its price. */
export interface Priced extends Line {
  facts: Facts
}

export function priced(facts: Facts, prices: PriceList): Priced {
  return { facts, ...lineOfRequest(facts, prices) }
}

export function totalOf(requests: readonly Priced[], unmetered: number | null): Totals {
  const tally = new Tally()
  tally.unmetered = unmetered
  for (const request of requests) tally.add(request)
  return tally.totals()
}

/** Sums a figure over the requests that a total includes, so it is unknown exactly where the total is. */
export function sumWithin(
  total: Totals,
  requests: readonly Priced[],
  figure: (request: Priced, currency: Currency) => Money,
): Cost {
  const sumIn = (currency: Currency) =>
    requests.reduce(
      (sum, request) =>
        request.facts.billable && request.amounts[currency] !== null ? sum + figure(request, currency) : sum,
      0n,
    )
  return costOf(perCurrency((currency) => (total.cost[currency] === null ? null : sumIn(currency))))
}

function countOf({ tokens, uses }: Facts, kind: BilledKind): number | null {
  return kind === 'search' || kind === 'fetch' || kind === 'imageSearch' ? (uses[kind] ?? 0) : tokens[kind]
}

/** DSH searches the web through a model call of its own, so all of such a call counts as search. */
export function partsOf(total: Totals, requests: readonly Priced[]): Record<CostPart, Cost> {
  const isSearch = ({ purpose }: Facts) => purpose === 'search' || purpose === 'fetch'
  const part = (kinds: readonly BilledKind[], kindsOfSearch: readonly BilledKind[] = []) =>
    sumWithin(total, requests, ({ facts, tariff }, currency) =>
      (isSearch(facts) ? kindsOfSearch : kinds).reduce(
        (sum, kind) => sum + BigInt(countOf(facts, kind) ?? 0) * (tariff.rates[currency]?.[kind] ?? 0n),
        0n,
      ),
    )
  return {
    input: part(['input']),
    cache: part(['cacheRead', 'cacheWrite']),
    output: part(['output']),
    search: part(USE_KINDS, [...BILLED_TOKEN_KINDS, ...USE_KINDS]),
  }
}

/** Count times rate, for each kind that the request used or whose count is unknown. */
export function workingOf({ facts, tariff }: Priced): WorkingLine[] {
  if (facts.usage === 'none') return []
  return [...BILLED_TOKEN_KINDS, ...USE_KINDS].flatMap((kind) => {
    const count = countOf(facts, kind)
    if (count === 0 || (count === null && kind === 'cacheWrite')) return []
    const amounts = perCurrency((currency) => {
      const rate = tariff.rates[currency]?.[kind] ?? null
      return count === null || rate === null ? null : BigInt(count) * rate
    })
    return {
      kind,
      count,
      rate: perCurrency((currency) => listedRate(tariff.rates[currency], kind)),
      amount: costOf(amounts),
    }
  })
}
