// What to change. Each finding prices the same requests again, as if that one thing had been different.
import type { AdviceReport, ProfileQuery } from '../../contract/profile.ts'
import { type BreakCause, CURRENCIES, type Facts } from '../../contract/record.ts'
import { hasLabels } from '../../ledger/series-filter.ts'
import type { Store } from '../../ledger/store.ts'
import { type Amounts, costOf } from '../../pricing/cost.ts'
import { parseMoney } from '../../pricing/money.ts'
import { breakdownOf } from '../cached-breakdown.ts'
import { intervalIn, type ReportContext } from '../context.ts'
import { dearestFirst } from '../profile.ts'
import { profiledIn } from '../profiled.ts'
import { withWholeProject } from '../selection.ts'
import { changingStart, recurringBreaks } from './cache.ts'
import { lateCompaction } from './compaction.ts'
import { amountsOfAll, type OfClient } from './finding.ts'
import { muchReasoning, peakHours, proByDefault } from './models.ts'
import { costlyResults, unusedTools } from './tools.ts'

/** A saving is a trifle below one part in so many of the cost, or below this amount. */
const TRIFLE_PARTS = 25n
const TRIFLE = { USD: parseMoney('0.0005'), CNY: parseMoney('0.0035') }
const SAMPLED_BREAKS = 50
const DEAREST_SESSIONS = 30

export async function adviceReport(
  store: Store,
  query: ProfileQuery,
  context: ReportContext,
): Promise<AdviceReport> {
  const { prices } = context
  const { lines: all, requests } = await profiledIn(store, query, context)
  const lines = all.filter(({ series }) => series.billable)
  const [range, labels] = [intervalIn(query, context), await withWholeProject(store, query)]
  const clients = Array.from(
    Map.groupBy(lines, ({ series }) => series.client ?? ''),
    ([client, own]): OfClient => ({
      client,
      lines: own,
      parts: own.flatMap(({ parts }) => parts),
    }),
  )
  const newestBreaks = async (breakCause: BreakCause) => {
    const page = () =>
      store.requests.page({
        ...range,
        labels: { ...labels, breakCause },
        order: 'newest',
        limit: SAMPLED_BREAKS,
      })
    const records = requests ?? (await page()).map(({ facts }) => facts)
    return records.flatMap(({ cacheBreak }) => (cacheBreak?.cause === breakCause ? cacheBreak : []))
  }
  const ofDearestSessions = async (): Promise<Facts[]> => {
    const { rows } = await breakdownOf(store, 'session', labels, context)
    const found = await store.requests.inSessions(
      rows.slice(0, DEAREST_SESSIONS).flatMap(([{ key }]) => key ?? []),
    )
    return found.filter(
      (facts) =>
        facts.startedAtMs >= range.fromMs && facts.startedAtMs < range.toMs && hasLabels(facts, labels),
    )
  }
  const sessions = Map.groupBy(
    requests ?? (await ofDearestSessions()),
    ({ member, session }) => `${member} ${session}`,
  )
  const findings = [
    ...clients.flatMap((own) => [
      ...unusedTools(own),
      ...costlyResults(own),
      ...changingStart(own),
      ...proByDefault(own, prices),
      ...muchReasoning(own),
    ]),
    ...(await recurringBreaks(lines, newestBreaks)),
    ...peakHours(lines),
    ...lateCompaction([...sessions.values()], prices),
  ]
  const spent = amountsOfAll(lines)
  const isWorthIt = (saving: Amounts) =>
    CURRENCIES.some((currency) => {
      const amount = saving[currency] ?? 0n
      return amount >= TRIFLE[currency] && amount * TRIFLE_PARTS >= (spent[currency] ?? 0n)
    })
  return {
    advice: findings
      .filter(({ saving }) => isWorthIt(saving))
      .toSorted((a, b) => dearestFirst(a.saving, b.saving))
      .map(({ text, saving, basis }) => Object.assign(text, { saving: costOf(saving), basis })),
  }
}
