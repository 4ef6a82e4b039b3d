import type { Currency, Period } from '../contract/record.ts'
import { formatMoney, type Money, parseMoney } from '../pricing/money.ts'

export const UNKNOWN = '?'
export const PERIOD_NAMES: Record<Period, string> = { peak: 'peak', valley: 'off-peak', flat: 'flat' }

/** Keeps a client's or a provider's text from moving the cursor or forging a line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu, '?')
}

export function count(value: number | null): string {
  return value === null ? UNKNOWN : String(value).replace(/\B(?=(\d{3})+$)/g, ',')
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`
}

export function exactMoney(decimal: string, currency: Currency): string {
  return `${currency} ${decimal}`
}

/** Rounds half up to a fixed number of decimals. What is above zero never shows as zero. */
export function fixedMoney(amount: Money, decimals: number): string {
  const step = parseMoney(`0.${'1'.padStart(decimals, '0')}`)
  const rounded = ((amount + step / 2n) / step) * step
  const [whole, fraction = ''] = formatMoney(rounded === 0n && amount > 0n ? step : rounded).split('.')
  return `${rounded === 0n && amount > 0n ? '<' : ''}${whole}.${fraction.padEnd(decimals, '0')}`
}

/** `412ms`, `45.2s`, `2m42s`, `3h05m`, `2d15h` */
export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)}ms`
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`
  const seconds = Math.round(ms / 1000)
  const [large, small, largeUnit, smallUnit] =
    seconds < 3600 ? [60, 1, 'm', 's'] : seconds < 86_400 ? [3600, 60, 'h', 'm'] : [86_400, 3600, 'd', 'h']
  return `${Math.floor(seconds / large)}${largeUnit}${String(Math.floor((seconds % large) / small)).padStart(2, '0')}${smallUnit}`
}

export function speed(tps: number): string {
  return tps < 10 ? tps.toFixed(1) : String(Math.round(tps))
}

/** A partial share never rounds to 100%. */
export function percent(part: number, whole: number): string {
  return `${part === whole ? 100 : Math.min(Math.round((part / whole) * 1000) / 10, 99.9).toFixed(1)}%`
}
