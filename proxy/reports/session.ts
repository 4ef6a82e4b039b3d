import { InputError } from '../base/errors.ts'
import type { TaskName, TaskQuery } from '../contract/insight.ts'
import { msg } from '../contract/messages/index.ts'
import type { Facts } from '../contract/record.ts'
import type { Totals } from '../contract/usage.ts'
import type { Projection, SessionQuery, SessionReport, Task, TaskDetail } from '../contract/widget.ts'
import type { Store } from '../ledger/store.ts'
import { amountsOf, recordOf } from '../pricing/cost.ts'
import type { PriceList, Tariff } from '../pricing/price-list.ts'
import type { ReportContext } from './context.ts'
import { partsOf, type Priced, priced, sumWithin, totalOf, workingOf } from './priced-requests.ts'
import { uncheckedIn, wasteOf } from './waste.ts'

/** These run beside a turn or inside one of its tools, so they are no time spent waiting for the model. */
const SIDE_PURPOSES = new Set(['title', 'search', 'tool', 'explain'])

/** A session's requests and those of its subagents, by the turn that they belong to. */
export async function readFamily(
  store: Store,
  { session, member }: SessionQuery,
  prices: PriceList,
  counts: (facts: Facts) => boolean = () => true,
  withProfiles = false,
) {
  const sessions = await store.requests.family(session, member)
  const requests = (await store.requests.inSessions(sessions, { withProfiles }))
    .filter((facts) => (member === undefined || facts.member === member) && counts(facts))
    .map((facts) => priced(facts, prices))
  if (new Set(requests.map(({ facts }) => facts.member)).size > 1)
    throw new InputError(msg('ambiguous_session'))
  const notes = store.notes?.turnsIn(sessions) ?? []
  const turns = notes.filter((note) => note.session === session)
  // A subagent's records carry the turn of the session at the top, so its own turns are found by time.
  const isSubagent = requests.some(({ facts }) => facts.session === session && facts.parent !== null)
  const turnOf = (turn: number | null, atMs: number) =>
    isSubagent && turns.length > 0
      ? (turns.findLast(({ startedAtMs }) => startedAtMs <= atMs)?.turn ?? null)
      : turn
  const bySession = Map.groupBy(requests, ({ facts }) => facts.session)
  // A subagent's turn belongs where its first request does.
  const ownerOf = (note: (typeof notes)[number]) => {
    if (note.session === session) return note.turn
    const first = bySession
      .get(note.session)
      ?.find(({ facts }) => facts.startedAtMs >= note.startedAtMs)?.facts
    return first && turnOf(first.turn, first.startedAtMs)
  }
  return {
    requests,
    notesByTurn: Map.groupBy(notes, ownerOf),
    turns: new Map(turns.map((turn) => [turn.turn, turn])),
    requestsByTurn: Map.groupBy(requests, ({ facts }) => turnOf(facts.turn, facts.startedAtMs)),
    unmeteredByTurn: Map.groupBy(store.notes?.unmeteredIn(sessions) ?? [], ({ turn, atMs }) =>
      turnOf(turn, atMs),
    ),
  }
}

export async function sessionReport(
  store: Store,
  query: SessionQuery,
  { prices, nowMs }: ReportContext,
  counts?: (facts: Facts) => boolean,
): Promise<SessionReport> {
  const { requests, turns, notesByTurn, requestsByTurn, unmeteredByTurn } = await readFamily(
    store,
    query,
    prices,
    counts,
  )
  const isOwn = ({ facts }: Priced) => facts.session === query.session
  const countSubagents = (group: Priced[]) =>
    new Set(group.filter((request) => !isOwn(request)).map(({ facts }) => facts.session)).size

  const taskOf = (turn: number | null): Task => {
    const group = requestsByTurn.get(turn) ?? []
    const unmetered = unmeteredByTurn.get(turn) ?? []
    const noted = turn === null ? undefined : turns.get(turn)
    const evidence = {
      requests: group,
      turns: notesByTurn.get(turn) ?? [],
      wasCorrected: turn !== null && turns.get(turn + 1)?.corrects === true,
    }
    const waits = group
      .filter(isOwn)
      .flatMap(({ facts }) => (SIDE_PURPOSES.has(facts.purpose ?? '') ? [] : (facts.durationMs ?? [])))
    return {
      ...totalOf(group, store.notes ? unmetered.length : null),
      turn,
      startedAtMs: noted?.startedAtMs ?? group[0]?.facts.startedAtMs ?? unmetered[0]?.atMs ?? nowMs,
      periods: [...new Set(group.map(({ tariff }) => tariff.period))],
      subagents: countSubagents(group),
      modelMs: waits.length === 0 ? null : Math.round(waits.reduce((sum, ms) => sum + ms)),
      toolMs: noted && noted.toolCalls > 0 ? noted.toolMs : null,
      waste: wasteOf(evidence),
      unchecked: uncheckedIn(evidence),
    }
  }

  const total = totalOf(requests, store.notes ? [...unmeteredByTurn.values()].flat().length : null)
  const tasks = [...new Set([...requestsByTurn.keys(), ...unmeteredByTurn.keys()])].map(taskOf)
  const latest = requests.findLast(({ facts }) => !SIDE_PURPOSES.has(facts.purpose ?? ''))?.facts
  const costOfThose = (those: Priced[]) =>
    sumWithin(total, those, ({ amounts }, currency) => amounts[currency] ?? 0n)
  return {
    total,
    parts: partsOf(total, requests),
    shares: {
      own: costOfThose(requests.filter(isOwn)),
      subagents: costOfThose(requests.filter((request) => !isOwn(request))),
    },
    subagents: countSubagents(requests),

    projections: projectionsOf(total, requests, prices, nowMs),
    refusedBy: latest?.budget ?? null,
    wasReserved: latest?.error === 'budget_reserved',
    tasks: tasks.toSorted((a, b) => a.startedAtMs - b.startedAtMs),
  }
}

/** Only those that differ from what was paid. Each covers the same requests as the total. */
function projectionsOf(total: Totals, requests: Priced[], prices: PriceList, nowMs: number): Projection[] {
  const costAt = (tariffOf: (facts: Facts) => Tariff) =>
    sumWithin(
      total,
      requests,
      ({ facts, amounts }, currency) =>
        amountsOf(facts, tariffOf(facts))[currency] ?? amounts[currency] ?? 0n,
    )
  const atPricesOf = (atMs: number) =>
    costAt((facts) => prices.tariffAt(facts, atMs, prices.calendar.periodAt(facts.startedAtMs)))
  const differ = (a: Projection['cost'], b: Projection['cost']) => a.USD !== b.USD || a.CNY !== b.CNY

  const tariffs = (['peak', 'valley'] as const)
    .map((tariff) => ({
      tariff,
      fromMs: null,
      cost: costAt((facts) => prices.tariffAt(facts, facts.startedAtMs, tariff)),
    }))
    .filter(({ cost }) => differ(cost, total.cost))
  const coming = prices.changesAfter(nowMs)
  const present = coming.length > 0 ? atPricesOf(nowMs) : total.cost
  const announced = coming
    .map((fromMs): Projection => ({ tariff: 'announced', fromMs, cost: atPricesOf(fromMs) }))
    .find(({ cost }) => differ(cost, present))
  return announced ? [announced, ...tariffs] : tariffs
}

export async function taskDetail(
  store: Store,
  query: TaskQuery,
  { prices }: ReportContext,
): Promise<TaskDetail> {
  const { session, turn } = query
  const { requestsByTurn, unmeteredByTurn } = await readFamily(store, query, prices)
  const requests = requestsByTurn.get(turn ?? null) ?? []
  const unmetered = unmeteredByTurn.get(turn ?? null) ?? []
  const groups = [...Map.groupBy(requests, ({ facts }) => facts.session ?? session)].map(([name, group]) => ({
    session: name,
    total: totalOf(group, store.notes ? unmetered.filter((call) => call.session === name).length : null),
    requests: group.map((request) =>
      Object.assign(recordOf(request.facts, prices), { working: workingOf(request) }),
    ),
  }))
  return {
    groups: groups.toSorted((a, b) => Number(b.session === session) - Number(a.session === session)),
    explanation: store.explanations?.of({ session, turn }) ?? null,
  }
}

/** A task as it is explained: earlier explanations are no part of it. */
export async function taskToExplain(
  store: Store,
  { session, turn }: TaskName,
  context: ReportContext,
): Promise<Task | null> {
  const { tasks } = await sessionReport(store, { session }, context, ({ purpose }) => purpose !== 'explain')
  return tasks.find((task) => task.turn === (turn ?? null)) ?? null
}
