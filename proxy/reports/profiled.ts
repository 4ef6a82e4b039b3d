import type { ProfileQuery } from '../contract/profile.ts'
import type { Facts } from '../contract/record.ts'
import type { Totals, Usage } from '../contract/usage.ts'
import { hasLabels } from '../ledger/series-filter.ts'
import type { Store } from '../ledger/store.ts'
import { Breakdown } from './breakdown.ts'
import { breakdownOf } from './cached-breakdown.ts'
import { intervalIn, type ReportContext } from './context.ts'
import { foundOf, type ProfiledLine } from './profiled-line.ts'
import { withWholeProject } from './selection.ts'
import { readFamily } from './session.ts'

export interface Profiled extends Pick<Usage, 'details'> {
  lines: ProfiledLine[]
  total: Totals
  /** The single records, if a session was asked for. */
  requests: Facts[] | null
}

/** What the profile and the advice are both made from: a session's single requests, or the sums of a range. */
export async function profiledIn(
  store: Store,
  query: ProfileQuery,
  context: ReportContext,
): Promise<Profiled> {
  const { session, turn, member } = query
  const resultOf = ({ lines, total, remarks }: Breakdown, requests: Facts[] | null) => ({
    // A later query adds to the breakdown's own list.
    lines: [...lines],
    total: total.totals(),
    details: remarks.details,
    requests,
  })
  if (session === undefined) return resultOf(await breakdownOf(store, 'profile', query, context), null)

  const [range, labels] = [intervalIn(query, context), await withWholeProject(store, query)]
  const isInRange = (ms: number) => ms >= range.fromMs && ms < range.toMs
  const counts = (facts: Facts) => isInRange(facts.startedAtMs) && hasLabels(facts, labels)
  const family = await readFamily(store, { session, member }, context.prices, counts, true)
  const chosen = <T>(byTurn: Map<number | null, T[]>) =>
    turn === undefined ? [...byTurn.values()].flat() : (byTurn.get(turn === 'none' ? null : turn) ?? [])
  const priced = chosen(family.requestsByTurn).toSorted((a, b) => a.facts.startedAtMs - b.facts.startedAtMs)
  const unmetered = chosen(family.unmeteredByTurn).filter(({ atMs }) => isInRange(atMs)).length
  const breakdown = new Breakdown('profile', context.prices, null)
  for (const request of priced) breakdown.add(foundOf(request))
  if (store.notes) breakdown.total.unmetered = unmetered
  return resultOf(
    breakdown,
    priced.map(({ facts }) => facts),
  )
}
