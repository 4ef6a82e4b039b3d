import * as z from 'zod'
import type { Message } from '../base/errors.ts'
import { NAMED_PERIODS, rollingMs } from './budget-terms.ts'
import { Amount, decimal, KeyVariable, Label, WebUrl, word } from './fields.ts'
import { expecting } from './validation.ts'

const PERIOD = expecting('expected_period')

const Per = z
  .string(PERIOD)
  .trim()
  .toLowerCase()
  .refine(
    (per) => NAMED_PERIODS.some((name) => name === per) || (rollingMs(per) ?? Infinity) <= 366 * 86_400_000,
    PERIOD,
  )

const BUDGET_UNITS = ['money', 'tokens', 'requests'] as const

export const Budget = z
  .strictObject({
    name: Label.pipe(z.string().max(64)),
    per: Per,
    limit: decimal(expecting('expected_limit')),
    unit: word(BUDGET_UNITS).default('money'),
    /** Default: the config's. */
    currency: z
      .string()
      .toUpperCase()
      .regex(/^[A-Z]{3}$/, expecting('expected_currency'))
      .optional(),
    action: word(['warn', 'refuse']).default('warn'),
    /** A project's whole label, or its folder's name. */
    project: Label.optional(),
    client: Label.optional(),
    /** The name of a gateway key, or the fingerprint of a provider's. */
    key: Label.optional(),
    upstream: Label.optional(),
    model: Label.optional(),
    member: Label.optional(),
  })
  .refine(({ unit, currency }) => unit === 'money' || currency === undefined, {
    path: ['currency'],
    error: expecting('currency_needs_money'),
  })
export type Budget = z.infer<typeof Budget>

/** Adds a budget, replaces one or, without `budget`, removes it. */
export const BudgetEdit = z
  .strictObject({
    replaces: z.string().optional(),
    budget: Budget.refine(({ unit, limit }) => unit === 'money' || !/\.\d*[1-9]/.test(limit), {
      path: ['limit'],
      error: expecting('expected_whole_limit'),
    }).optional(),
    /** What the form began with. Only the fields that differ from it are saved. */
    before: Budget.optional(),
  })
  .refine(
    ({ replaces, budget }) => (replaces ?? budget) !== undefined,
    'give a budget, or the name of one to remove',
  )

export type BudgetEdit = z.infer<typeof BudgetEdit>

export const BudgetQuery = z.strictObject({ session: z.string().optional() })
export const AllowRequest = BudgetQuery.extend({ budget: z.string(), undo: z.boolean().default(false) })
export type AllowRequest = z.infer<typeof AllowRequest>

const Allowance = z.object({
  budget: z.string(),
  /** What the budget counted when this was granted. After an edit of that, it no longer holds. */
  terms: z.string(),
  limit: z.string().optional(),
  session: z.string().nullable(),
  extra: Amount,
  untilMs: z.number(),
})
/** More than a budget's limit, for now. */
export type Allowance = z.infer<typeof Allowance>
export const Allowances = z.array(Allowance).catch([])

const JsonPath = z.string().regex(/^[^\s.]+(\.[^\s.]+)*$/, expecting('expected_path'))

/** A subscription's own count, as its provider gives it. */
export const Quota = z
  .strictObject({
    name: Label.pipe(z.string().max(64)),
    url: WebUrl,
    keyEnv: KeyVariable,
    /** Carries the bare key. Default: Authorization, with Bearer. */
    header: z
      .string()
      .regex(/^[\w-]+$/, expecting('expected_header'))
      .optional(),
    used: JsonPath.optional(),
    remaining: JsonPath.optional(),
    /** A number for a provider that gives only a percentage. */
    limit: z.union([z.number().positive(), JsonPath], expecting('expected_path_or_number')),
    reset: JsonPath.optional(),
    /** How long a window is, for the time elapsed and the forecast. */
    per: Per.refine((per) => per !== 'session', expecting('quota_per_session')).optional(),
  })
  .refine(
    ({ used, remaining }) => (used === undefined) !== (remaining === undefined),
    expecting('expected_one_of', { first: 'used', second: 'remaining' }),
  )
export type Quota = z.infer<typeof Quota>

export const NEAR_SHARE = 0.8

/** A bar. Amounts are decimals in `unit`. */
export interface BudgetStatus {
  kind: 'own' | 'team' | 'quota'
  name: string
  /** Null for a quota. */
  budget: Budget | null
  /** A currency's code, `tokens` or `requests`; empty for a quota. */
  unit: string
  /** With what has been allowed for now. */
  limit: string | null
  /** What "allow more" has added to `limit`, and until when. */
  allowed: Pick<Allowance, 'extra' | 'untilMs'> | null
  /** Null where it is unknown. Outside a session, a budget per session has today's calls without one, if any. */
  spent: string | null
  level: 'ok' | 'near' | 'reached'
  /** The share of its window that has passed. */
  elapsed: number | null
  /** For a rolling window: when it is below its limit again, or else when its oldest request leaves. */
  resetsAtMs: number | null
  /** What is spent by the reset at the pace so far. */
  forecast: string | null
  /** Requests that it cannot count, for lack of a price, a rate or their tokens. */
  unseen: number
  /** Requests whose prompt counts as a cache miss, for lack of its real counts. */
  estimated: number
  isConverted: boolean
  /** When the figures are from, if another server gave them. */
  asOfMs: number | null
  problem: Message | null
}
