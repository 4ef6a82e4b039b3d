import { duration } from '../base/durations.ts'
import { InputError } from '../base/errors.ts'
import { ALWAYS, type Zone } from '../base/zone.ts'
import { withWarnings } from '../contract/messages/index.ts'
import type { Currency } from '../contract/record.ts'
import type { SessionHead } from '../contract/usage.ts'
import type { SessionReport, Task } from '../contract/widget.ts'
import type { Store } from '../ledger/store.ts'
import { sessionReport } from '../reports/session.ts'
import { topsOf } from '../reports/sessions.ts'
import { type CommonOptions, EXIT, printJson } from './common.ts'
import { amountText, costText, plural, printable, terminalWidth } from './format.ts'
import { caveatsOf, totalsTable, wasteText } from './usage-table.ts'
import { withRecords } from './with-store.ts'

const LISTS = '"wiremeter sessions" lists them.'

export function session(
  options: CommonOptions & { member?: string; json?: boolean },
  [given = 'last']: string[],
): Promise<number> {
  return withRecords(options, ({ source, settings, shortfall }) =>
    source.inTransaction('read', async (store) => {
      const head = await findSession(store, given, options.member)
      const report = withWarnings(
        { ...head, ...(await sessionReport(store, head, { ...settings, nowMs: Date.now() })) },
        shortfall,
      )
      if (options.json) printJson(report)
      else console.log([sessionText(report, settings), ...report.warnings.map(printable)].join('\n'))
      return EXIT.done
    }),
  )
}

/** By its id, by the start of that, or as `last`: the one that was active last, with its subagents. */
export async function findSession(store: Store, given: string, member?: string): Promise<SessionHead> {
  const heads = (await store.sums.sessionHeads(ALWAYS)).filter(
    (head) => member === undefined || head.member === member,
  )
  const exact = heads.filter((head) => head.session === given)
  const topOf = topsOf(heads)
  if (exact.length === 0 && given === 'last') {
    const [newest] = heads.toSorted((a, b) => b.lastMs - a.lastMs)
    if (!newest) throw new InputError('No request has a session yet. Try "wiremeter run -- claude".')
    return topOf(newest)
  }
  const [found, other] =
    exact.length > 0 ? exact : heads.filter((head) => head.parent === null && head.session.startsWith(given))
  if (!found) throw new InputError(`No session is named "${given}". ${LISTS}`)
  if (other)
    throw new InputError(
      other.session === found.session
        ? 'Several members have a session of this name. Add --member.'
        : `Several sessions begin with "${given}". ${LISTS}`,
    )
  return found
}

const nameOf = ({ turn }: Task) => (turn === null ? 'Outside turns' : `Turn ${turn}`)

function sessionText(
  report: SessionHead & SessionReport,
  { zone, currency }: { zone: Zone; currency: Currency },
): string {
  const { total, tasks, subagents, firstMs, lastMs } = report
  const about = [
    report.client,
    report.project,
    `${zone.clockAt(firstMs).slice(0, 16)} ${zone.name}`,
    `for ${duration(lastMs - firstMs)}`,
  ]
  const labelOf = (task: Task) => `${nameOf(task)}, ${zone.clockAt(task.startedAtMs).slice(5, 16)}`
  const findings = tasks.flatMap((task) =>
    [
      ...(task.subagents > 0
        ? [`${plural(task.subagents, 'subagent')} cost ${amountText(task.subagentCost, currency)}.`]
        : []),
      ...task.waste.map((flag) => wasteText(flag, currency)),
    ].map((text) => printable(`${nameOf(task)}: ${text}`)),
  )
  const lines = [...tasks.map((task) => [labelOf(task), task] as const), ['Total', total] as const]
  return [
    printable(`Session ${report.session}`),
    printable(about.filter(Boolean).join(', ')),
    `${costText(total, currency)}${subagents > 0 ? `, of which ${amountText(report.shares.subagents, currency)} by ${plural(subagents, 'subagent')}` : ''}`,
    '',
    totalsTable('Task', lines, total, currency, terminalWidth()),
    ...(findings.length > 0 ? ['', ...findings] : []),
    ...caveatsOf(total, [currency]),
  ].join('\n')
}
