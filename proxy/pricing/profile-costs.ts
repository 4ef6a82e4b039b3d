import { BILLED_TOKEN_KINDS, type BilledAs, type RowKind } from '../contract/part-kinds.ts'
import type { Mark, ProfileEntry } from '../contract/profile-entries.ts'
import { perCurrency, USE_KINDS } from '../contract/record.ts'
import type { Amounts, Consumption, Pricing } from './cost.ts'
import type { BilledKind } from './rates.ts'

/** Some tokens of one part, or some uses, with what they cost. */
export interface PricedPart {
  kind: RowKind
  name: string | null
  mark?: Mark
  /** Null for uses. */
  billedAs: BilledAs | null
  count: number
  amounts: Amounts
}

/**
 * Prices each entry at its request's rates, and adds what the entries leave over as `unknown`. So the parts add up to
 * the amounts, and lack a currency exactly where those do.
 */
export function pricedParts(
  { billable, tokens, uses }: Omit<Consumption, 'usage'>,
  entries: readonly ProfileEntry[] | undefined,
  { tariff, amounts }: Pick<Pricing, 'tariff' | 'amounts'>,
): PricedPart[] {
  if (!billable) return []
  const amountsOf = (kind: BilledKind, count: number) =>
    perCurrency((currency) =>
      amounts[currency] === null ? null : BigInt(count) * (tariff.rates[currency]?.[kind] ?? 0n),
    )
  const left = { ...tokens }
  const parts: PricedPart[] = []
  for (const [kind, name, billedAs, count, mark] of entries ?? []) {
    left[billedAs] = (left[billedAs] ?? 0) - count
    parts.push({ kind, name, mark, billedAs, count, amounts: amountsOf(billedAs, count) })
  }
  for (const billedAs of BILLED_TOKEN_KINDS) {
    const count = left[billedAs]
    if (count)
      parts.push({ kind: 'unknown', name: null, billedAs, count, amounts: amountsOf(billedAs, count) })
  }
  for (const name of USE_KINDS) {
    const count = uses[name]
    if (count) parts.push({ kind: 'use', name, billedAs: null, count, amounts: amountsOf(name, count) })
  }
  return parts
}
