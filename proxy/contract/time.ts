import * as z from 'zod'

const INSTANT = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)$/i

/** True for a real day written as `2026-12-31`. */
export function isDate(text: string): boolean {
  return z.regexes.date.test(text)
}

/** Epoch milliseconds, or null. A time without an offset is refused, since it could be any of 26 hours. */
export function parseInstant(text: string): number | null {
  const [, date = '', time = '', offset = ''] = INSTANT.exec(text) ?? []
  if (!isDate(date)) return null
  const ms = Date.parse(`${date}T${time}${offset.length === 3 ? `${offset}:00` : offset.toUpperCase()}`)
  return Number.isNaN(ms) ? null : ms
}

const INSTANT_FORM = 'a time with its offset, such as 2026-12-31T02:00:00Z'

export const Instant = z.string(`expected ${INSTANT_FORM}`).transform((text, context) => {
  const ms = parseInstant(text.trim())
  if (ms === null) context.addIssue(`expected ${INSTANT_FORM}`)
  return ms ?? z.NEVER
})

const DATE_OR_INSTANT = `expected a date such as 2026-12-31, or ${INSTANT_FORM}`

/** A day in the configured time zone, or an exact instant. */
export const DateOrInstant = z
  .string(DATE_OR_INSTANT)
  .refine((text) => isDate(text) || parseInstant(text) !== null, DATE_OR_INSTANT)

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }))
  } catch {
    return false
  }
}

export const TimeZone = z.string().refine(isTimeZone, 'expected a time zone such as Asia/Shanghai')
