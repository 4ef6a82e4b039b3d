// Apart from the schemas, so that the page loads no schema library.

import { listOf, objectOf } from '../base/json.ts'

export const NAMED_PERIODS = ['session', 'day', 'week', 'month'] as const
export const BUDGET_SCOPES = ['project', 'client', 'key', 'upstream', 'model', 'member'] as const
export type BudgetScope = (typeof BUDGET_SCOPES)[number]

const UNIT_MS: Record<string, number | undefined> = { m: 60_000, h: 3_600_000, d: 86_400_000 }

/** The length of a rolling window; null for any other period. */
export function rollingMs(per: string): number | null {
  const [, count, unit = ''] = /^([1-9]\d*) ?(m|min|minutes?|h|hours?|d|days?)$/.exec(per) ?? []
  return count === undefined ? null : Number(count) * (UNIT_MS[unit.charAt(0)] ?? 0)
}

/** For a list that may not be valid, as in a config that has an error. */
export function anyRefuses(budgets: unknown): boolean {
  return listOf(budgets).some((budget) => String(objectOf(budget).action).trim().toLowerCase() === 'refuse')
}
