import { InputError } from '../base/errors.ts'
import { isEmpty } from '../contract/completeness.ts'
import { withWarnings } from '../contract/messages/index.ts'
import { type Selection, type Usage, UsageQuery } from '../contract/usage.ts'
import { asFlag, parseInput } from '../contract/validation.ts'
import { speedsOf } from '../reports/speeds.ts'
import { summaryOf } from '../reports/summary.ts'
import { usageReport } from '../reports/usage.ts'
import { type CommonOptions, EXIT, printJson } from './common.ts'
import { terminalWidth } from './format.ts'
import { noMatchText } from './no-match.ts'
import { daysByClient, lastDays, monthLine, speedLines } from './opening.ts'
import { printSessions } from './sessions.ts'
import { summaryText } from './summary-text.ts'
import { usageTable } from './usage-table.ts'
import { withRecords } from './with-store.ts'

interface ReportOptions extends CommonOptions, Selection {
  by?: string
  json?: boolean
  summary?: boolean
}

export function report(options: ReportOptions): Promise<number> {
  const { home, config, database, json, summary: wantsSummary, ...flags } = options
  const query = { ...parseInput(UsageQuery, flags, asFlag), limit: Infinity }

  const width = terminalWidth()
  const isNarrowed = Object.keys(flags).some((flag) => flag !== 'tz')
  if (wantsSummary && isNarrowed) throw new InputError('--summary covers all records, and takes only --tz.')
  return withRecords({ home, config, database }, ({ source, settings, shortfall }) =>
    source.inTransaction('read', async (store) => {
      const context = { ...settings, nowMs: Date.now() }
      const { currency } = settings
      const summary = () => summaryOf(store, query, context)
      const speeds = () => speedsOf(store, query, context)
      if (json && wantsSummary) {
        printJson({ ...withWarnings(await summary(), shortfall), speeds: await speeds() })
        return EXIT.done
      }
      if (query.by === 'session' && !json) return printSessions(store, query, context, shortfall)
      const usage = withWarnings(await usageReport(store, query, context), shortfall)
      if (json) printJson(usage)
      else if (isEmpty(usage.total))
        console.log(
          [await noMatchText(store, query, context, usage.warnings.length > 0), ...usage.warnings].join('\n'),
        )
      else {
        if (!isNarrowed) {
          const [cards, timings] = [await summary(), await speeds()]
          const byClient = (from: string, to: string) =>
            usageReport(store, { ...query, by: 'client', from, to }, context)
          const days = new Map<string, Usage>()
          for (const date of lastDays(cards.date)) days.set(date, await byClient(date, date))
          const opening = [
            daysByClient(days, await byClient('7d', cards.date), currency, width),
            [monthLine(cards, currency), ...speedLines(timings)].join('\n'),
            summaryText(cards, timings, currency, width),
          ]
          console.log(`${opening.join('\n\n')}\n`)
        }
        console.log(usageTable(usage, query, currency, width))
      }
      return EXIT.done
    }),
  )
}
