import type { TokenPrices } from '../contract/config.ts'
import { BILLED_TOKEN_KINDS, type BilledAs } from '../contract/part-kinds.ts'
import type { Tokens, UseKind, Uses } from '../contract/record.ts'
import { formatMoney, type Money, parseMoney } from './money.ts'

export type BilledKind = BilledAs | UseKind

/** The price of one token or one use in one currency; null where none is known. */
export type Rates = Record<BilledKind, Money | null>

const TOKENS_PER_PRICE = 1_000_000n
const USES_PER_PRICE = 1000n

const each = (price: string | undefined, per: bigint) =>
  price === undefined ? null : parseMoney(price) / per

export function ratesOf(tokens: TokenPrices | null, uses: { search?: string; fetch?: string }): Rates {
  return {
    input: each(tokens?.input, TOKENS_PER_PRICE),
    // No fallback to the input price here: that can overstate a hit fifty times.
    cacheRead: each(tokens?.cacheRead, TOKENS_PER_PRICE),
    cacheWrite: each(tokens?.cacheWrite ?? tokens?.input, TOKENS_PER_PRICE),
    output: each(tokens?.output, TOKENS_PER_PRICE),
    search: each(uses.search, USES_PER_PRICE),
    fetch: each(uses.fetch, USES_PER_PRICE),
    imageSearch: each(uses.search, USES_PER_PRICE),
  }
}

/** The cost of the known counts, or null if one of them has no rate. */
export function amountAt(rates: Rates, tokens: Tokens, uses: Uses): Money | null {
  const parts = [
    [tokens.input, rates.input],
    // Of a prompt with unknown hits only the least cost is asked for, and without a rate that is nothing.
    [tokens.cacheRead, rates.cacheRead ?? (tokens.input === null ? 0n : null)],
    [tokens.cacheWrite, rates.cacheWrite],
    [tokens.output, rates.output],
    [uses.search, rates.search],
    [uses.fetch, rates.fetch],
    [uses.imageSearch, rates.imageSearch],
  ] as const
  let amount = 0n
  for (const [count, rate] of parts) {
    if (!count) continue
    if (rate === null) return null
    amount += BigInt(count) * rate
  }
  return amount
}

/** A rate as price lists give it: per million tokens, or per thousand uses. */
export function listedRate(rates: Rates | null, kind: BilledKind): string | null {
  const rate = rates?.[kind] ?? null
  const isToken = BILLED_TOKEN_KINDS.some((tokenKind) => tokenKind === kind)
  return rate === null ? null : formatMoney(rate * (isToken ? TOKENS_PER_PRICE : USES_PER_PRICE))
}

export function perMillion(rates: Rates | null) {
  const rate = (kind: BilledKind) => listedRate(rates, kind)
  return (
    rates && {
      input: rate('input'),
      cacheRead: rate('cacheRead'),
      cacheWrite: rate('cacheWrite'),
      output: rate('output'),
    }
  )
}
