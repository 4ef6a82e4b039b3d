import * as z from 'zod'
import { addDays } from '../base/dates.ts'
import { InputError } from '../base/errors.ts'
import { isDate, parseInstant } from '../base/instants.ts'
import { ALWAYS, HOUR_MS, type Interval, type Zone } from '../base/zone.ts'
import { msg } from './messages/index.ts'
import { expecting } from './validation.ts'

const INSTANT = expecting('expected_instant')

export const Instant = z.string(INSTANT).transform((text, context) => {
  const ms = parseInstant(text.trim())
  if (ms === null) context.addIssue(INSTANT)
  return ms ?? z.NEVER
})

const DATE_OR_INSTANT = expecting('expected_date')

/** A day in the configured time zone, or an exact instant. */
export const DateOrInstant = z
  .string(DATE_OR_INSTANT)
  .refine((text) => isDate(text) || parseInstant(text) !== null, DATE_OR_INSTANT)

const RECENT = /^(?:today|(yesterday)|([1-9]\d{0,3}) ?([hdw]))$/i

/** Also `today`, `yesterday`, and a time back from now such as `24h`, `7d` or `2w`. */
export const RangeEdge = z.union([z.string().regex(RECENT), DateOrInstant], expecting('expected_range_edge'))

/** `7d` is the first of the last seven days, of which today is one. */
function dateOrInstantOf(edge: string, zone: Zone, nowMs: number): string {
  const [isRecent, yesterday, count = '1', unit = 'd'] = RECENT.exec(edge.toLowerCase()) ?? []
  if (!isRecent) return edge
  if (unit === 'h') return new Date(nowMs - Number(count) * HOUR_MS).toISOString()
  return addDays(zone.dateAt(nowMs), yesterday ? -1 : 1 - Number(count) * (unit === 'w' ? 7 : 1))
}

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }))
  } catch {
    return false
  }
}

export const TimeZone = z.string().refine(isTimeZone, expecting('expected_zone'))

export function intervalOf(range: { from?: string; to?: string }, zone: Zone, nowMs = Date.now()): Interval {
  const [from, to] = [range.from, range.to].map((edge) => edge && dateOrInstantOf(edge, zone, nowMs))
  const fromMs = from === undefined ? ALWAYS.fromMs : (parseInstant(from) ?? zone.startOf(from))
  const toMs = to === undefined ? ALWAYS.toMs : (parseInstant(to) ?? zone.endOf(to))
  if (fromMs >= toMs) throw new InputError(msg('empty_range', { from: from ?? '', to: to ?? '' }))
  return { fromMs, toMs }
}
