import type { ProfileQuery } from '../contract/profile.ts'
import type { Facts } from '../contract/record.ts'
import type { Totals, Usage } from '../contract/usage.ts'
import { hasLabels } from '../ledger/series-filter.ts'
import type { Store } from '../ledger/store.ts'
import { type PricedPart, pricedParts } from '../pricing/profile-costs.ts'
import { Breakdown } from './breakdown.ts'
import { intervalIn, type ReportContext } from './context.ts'
import type { Line } from './line.ts'
import type { Priced } from './priced-requests.ts'
import { type Found, scan } from './scan.ts'
import { withWholeProject } from './selection.ts'
import { readFamily } from './session.ts'

/** Requests of one client and one kind at one price, with what their money went to. */
export interface ProfiledLine extends Line {
  atMs: number
  parts: PricedPart[]
}

export interface Profiled extends Pick<Usage, 'details'> {
  lines: ProfiledLine[]
  total: Totals
  /** The single records, if a session was asked for. */
  requests: Facts[] | null
}

export function profiledLine({
  line,
  atMs,
  profile,
}: Pick<Found, 'line' | 'atMs' | 'profile'>): ProfiledLine {
  const { series, measures } = line
  return {
    ...line,
    atMs,
    parts: pricedParts({ billable: series.billable, tokens: measures, uses: measures }, profile, line),
  }
}

export const foundOf = (request: Priced): Found => {
  const { session, startedAtMs: atMs, profile } = request.facts
  return { line: request, span: '', session, atMs, profile }
}

/** What the profile and the advice are both made from: a session's single requests, or the sums of a range. */
export async function profiledIn(
  store: Store,
  query: ProfileQuery,
  context: ReportContext,
): Promise<Profiled> {
  const { session, turn, member } = query
  const [range, labels] = [intervalIn(query, context), await withWholeProject(store, query)]
  const isInRange = (ms: number) => ms >= range.fromMs && ms < range.toMs
  let [found, unmetered, requests]: [Found[], number, Facts[] | null] = [[], 0, null]
  if (session === undefined) {
    const spanAt = () => ({ span: '', endMs: Infinity })
    found = [
      ...(await scan(store.sums, context.prices, {
        range,
        labels,
        apart: ['client', 'purpose'],
        withProfiles: true,
        spanAt,
      })),
    ]
    unmetered = store.notes?.countUnmetered({ ...range, labels }, null)[0]?.calls ?? 0
  } else {
    const counts = (facts: Facts) => isInRange(facts.startedAtMs) && hasLabels(facts, labels)
    const family = await readFamily(store, { session, member }, context.prices, counts, true)
    const chosen = <T>(byTurn: Map<number | null, T[]>) =>
      turn === undefined ? [...byTurn.values()].flat() : (byTurn.get(turn === 'none' ? null : turn) ?? [])
    const priced = chosen(family.requestsByTurn).toSorted((a, b) => a.facts.startedAtMs - b.facts.startedAtMs)
    found = priced.map(foundOf)
    unmetered = chosen(family.unmeteredByTurn).filter(({ atMs }) => isInRange(atMs)).length
    requests = priced.map(({ facts }) => facts)
  }
  const breakdown = new Breakdown('upstream', context.prices, store.notes ? 0 : null)
  for (const one of found) breakdown.add(one)
  if (store.notes) breakdown.total.unmetered = unmetered
  return {
    lines: found.map(profiledLine),
    total: breakdown.total.totals(),
    details: breakdown.remarks.details,
    requests,
  }
}
