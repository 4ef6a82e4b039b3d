import { ApiError, causeOf, codeOf, type Message } from '../../base/errors.ts'
import { isObject } from '../../base/json.ts'
import { ADVICE } from './advice.ts'
import { BILL } from './bill.ts'
import { CONTROLS } from './controls.ts'
import { INPUT } from './input.ts'
import { PRICES } from './prices.ts'
import { SERVICES } from './services.ts'
import { STORAGE } from './storage.ts'

export type Language = 'en' | 'zh'

/** Every error, warning and notice that the page can show: its code, then its English and its Chinese. */
export const CATALOGUE = { ...INPUT, ...STORAGE, ...PRICES, ...BILL, ...CONTROLS, ...SERVICES, ...ADVICE }
export type MessageCode = keyof typeof CATALOGUE

type Placeholders<Text> = Text extends `${string}{${infer Name}}${infer Rest}`
  ? Name | Placeholders<Rest>
  : never
type Params<Code extends MessageCode> = Placeholders<(typeof CATALOGUE)[Code][number]>
/** A code, and a value for each placeholder in its texts. */
type Coded = {
  [Code in MessageCode]: [Params<Code>] extends [never]
    ? [Code]
    : [Code, Record<Params<Code>, Message['params'][string]>]
}[MessageCode]

const TEXTS: Record<string, readonly [en: string, zh: string] | undefined> = CATALOGUE

export function msg(...[code, given]: Coded): Message {
  const params = given ?? {}
  return { code, params, message: say({ code, params, message: '' }, 'en') }
}

/** A code that this version lacks, as from a newer collector, is said in English. */
export function say({ code, params, message }: Message, language: Language): string {
  const fill = (_: string, name: string) => {
    const value = params[name] ?? ''
    if (typeof value !== 'object') return String(value)
    return [value]
      .flat()
      .map((part) => say(part, language))
      .join(typeof params.separator === 'string' ? params.separator : ' ')
  }
  return TEXTS[code]?.[language === 'en' ? 0 : 1].replace(/\{(\w+)\}/g, fill) ?? message
}

export function joined(parts: Message[], separator = ' '): Message {
  return {
    code: 'plain',
    params: { text: parts, separator },
    message: parts.map(({ message }) => message).join(separator),
  }
}

/** Text from elsewhere, which has no translation. */
export const plain = (text: string) => msg('plain', { text })

export function isMessage(value: unknown): value is Message {
  return (
    isObject(value) &&
    typeof value.code === 'string' &&
    typeof value.message === 'string' &&
    isObject(value.params)
  )
}

/** What any error has to say. The system's own words get a lead that names their kind. */
export function detailOf(error: unknown): Message {
  if (error instanceof ApiError) return error.detail ?? plain(error.message)
  const text = causeOf(error)
  if (error instanceof Error && error.name === 'TimeoutError') return msg('timed_out', { text })
  if (/^(ECONN|ENOTFOUND|EAI_|E(HOST|NET)UNREACH|ETIMEDOUT|UND_ERR)/.test(codeOf(error) ?? ''))
    return msg('no_connection', { text })
  return msg('fault', { text })
}

/** Why an answer may be short or wrong. */
export interface Warned {
  warnings: string[]
  /** The same, as codes. */
  details: Message[]
}

/** Puts these before a report's own warnings, and adds the English of all. */
export function withWarnings<T extends object>(
  report: T & { details?: Message[] },
  first: Message[],
): T & Warned {
  const details = [...first, ...(report.details ?? [])]
  return { ...report, warnings: details.map(({ message }) => message), details }
}

/** An error as the API gives it. */
export interface ErrorBody {
  code: string
  message: string
  detail: Message
}

export function errorBodyOf(error: unknown, otherCode: string): ErrorBody {
  const detail = detailOf(error)
  return { code: error instanceof ApiError ? error.code : otherCode, message: detail.message, detail }
}
