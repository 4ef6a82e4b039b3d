import type { SessionHead, SessionList, SessionsQuery } from '../contract/usage.ts'
import type { Store } from '../ledger/store.ts'
import { breakdownOf } from './cached-breakdown.ts'
import { intervalIn, type ReportContext, zoneOf } from './context.ts'
import { Tally } from './tally.ts'

const idOf = (member: string | undefined, session: string | null) => `${member}/${session}`

/** The sessions of a selection, newest first, with each subagent counted in the session at its top. */
export async function sessionList(
  store: Store,
  query: SessionsQuery,
  context: ReportContext,
): Promise<SessionList> {
  const found = await store.sums.sessionHeads(intervalIn(query, context))
  const heads = new Map(found.map((head) => [idOf(head.member, head.session), head]))
  const topOf = topsOf(found)
  const { rows, total, remarks } = await breakdownOf(store, 'session', query, context)
  const families = new Map<string, Omit<SessionList['sessions'][number], 'total'> & { tallies: Tally[] }>()
  for (const [{ key, member }, tally] of rows) {
    const head = key !== null && heads.get(idOf(member, key))
    if (!head) continue
    const { session, client, project, firstMs, lastMs } = topOf(head)
    const family = families.get(idOf(member, session)) ?? {
      session,
      member,
      client,
      project,
      firstMs,
      lastMs,
      subagents: 0,
      tallies: [],
    }
    families.set(idOf(member, session), family)
    family.tallies.push(tally)
    family.lastMs = Math.max(family.lastMs, head.lastMs)
    if (session !== key) family.subagents++
  }
  const others = rows.flatMap(([{ key, member }, tally]) =>
    heads.has(idOf(member, key)) && key !== null ? [] : tally,
  )
  const start = Number(query.cursor ?? 0)
  const end = start + query.limit
  return {
    tz: zoneOf(query, context).name,
    sessions: [...families.values()]
      .toSorted((a, b) => b.lastMs - a.lastMs)
      .slice(start, end)
      .map(({ tallies, ...family }) => Object.assign(family, { total: Tally.of(tallies).totals() })),
    sessionless: others.length === 0 ? null : Tally.of(others).totals(),
    total: total.totals(),
    next: end < families.size ? String(end) : null,
    details: remarks.details,
  }
}

/** Gives the session at the top of each one's family. */
export function topsOf(found: SessionHead[]): (head: SessionHead) => SessionHead {
  const heads = new Map(found.map((head) => [idOf(head.member, head.session), head]))
  return (head) => {
    const line = new Set<SessionHead>()
    let top = head
    while (top.parent !== null && !line.has(top)) {
      line.add(top)
      // A subagent can outlive its parent's last request of the range.
      top = heads.get(idOf(top.member, top.parent)) ?? { ...top, session: top.parent, parent: null }
    }
    return top
  }
}
