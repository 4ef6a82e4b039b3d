import { hitsIn } from '../../proxy/contract/completeness.ts'
import type { Cost, Tokens } from '../../proxy/contract/record.ts'
import type { Totals } from '../../proxy/contract/usage.ts'
import type { MoneyFormat } from './money.ts'

export const NOTHING = '–'

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 })
const whole = new Intl.NumberFormat('en')

/** `517`, `12.2K`, `1.2M` */
export const compactCount = (count: number) => compact.format(count)
export const exactCount = (count: number) => whole.format(count)

/** DeepSeek's models go by their own names. */
export const modelName = (upstream: string, model: string) =>
  upstream === 'deepseek' ? model : `${upstream}/${model}`

/** A part never rounds to none or to all. */
export function percent(share: number): string {
  const rounded = Math.round(share * 100)
  return share > 0 && rounded === 0 ? '<1%' : share < 1 && rounded === 100 ? '>99%' : `${rounded}%`
}

/** An unknown cost has no share. */
export function shareOf(cost: Cost, spent: number, money: MoneyFormat): string {
  return spent > 0 && cost[money.list] !== null ? percent(money.size(cost) / spent) : NOTHING
}

export function totalTokens({
  input,
  cacheRead,
  cacheWrite,
  output,
}: Omit<Tokens, 'reasoning'>): number | null {
  return input === null && output === null
    ? null
    : (input ?? 0) + (cacheRead ?? 0) + (cacheWrite ?? 0) + (output ?? 0)
}

export function hitRate(total: Totals): string | null {
  const known = hitsIn(total)
  return known && percent(known.hits / known.prompt)
}

/** The prompt's size is estimated, and its share of hits is unknown. */
export const isUnsplit = ({ input, cacheRead }: Tokens) => input === null && cacheRead !== null

/** The two largest units of a wait, in words of the language. */
export function countdown(ms: number, locale: string): string {
  const seconds = Math.max(Math.ceil(ms / 1000), 0)
  const amounts = {
    day: seconds / 86_400,
    hour: (seconds / 3600) % 24,
    minute: (seconds / 60) % 60,
    second: seconds % 60,
  }
  const parts = Object.entries(amounts).map(([unit, amount]) => ({ unit, amount: Math.floor(amount) }))
  const first = parts.findIndex(({ unit, amount }) => amount > 0 || unit === 'second')
  const words = parts
    .slice(first, first + 2)
    .map(({ unit, amount }) => amount.toLocaleString(locale, { style: 'unit', unit, unitDisplay: 'narrow' }))
  return words.join(locale.startsWith('zh') ? '' : ' ')
}

export function datesIn(locale: string, timeZone: string | undefined) {
  const clock = new Intl.DateTimeFormat(locale, {
    timeZone,
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
  })
  const date = new Intl.DateTimeFormat(locale, { timeZone, dateStyle: 'medium' })
  const plainDate = new Intl.DateTimeFormat(locale, { timeZone: 'UTC', dateStyle: 'medium' })
  const stamp = new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'medium' })
  const weekday = new Intl.DateTimeFormat(locale, { timeZone, weekday: 'short' })
  return {
    clock: (ms: number) => clock.format(ms),
    date: (ms: number) => date.format(ms),
    /** A day that has no time, and so no zone. */
    plainDate: (day: string) => plainDate.format(Date.parse(day)),
    stamp: (ms: number) => stamp.format(ms),
    moment: (ms: number) => `${weekday.format(ms)} ${clock.format(ms)}`,
  }
}
