import { UsageQuery } from '../contract/api.ts'
import { parseInput } from '../contract/input.ts'
import { loadSettings } from '../home/settings.ts'
import { usageReport } from '../reports/usage.ts'
import { type CommonOptions, EXIT, printJson, sourceOf } from './common.ts'
import { usageTable } from './usage-table.ts'
import { withStore } from './with-store.ts'

interface ReportOptions extends CommonOptions {
  by?: string
  from?: string
  to?: string
  tz?: string
  json?: boolean
}

export async function report(options: ReportOptions): Promise<number> {
  const { by, from, to, tz } = options
  const query = { ...parseInput(UsageQuery, { by, from, to, tz }, '--'), limit: Infinity }
  const source = sourceOf(options)
  const settings = loadSettings(source)
  const usage = await withStore(source.home, (store, shortfall) => {
    const found = store.read(() => usageReport(store, query, settings))
    return shortfall === null ? found : { ...found, warnings: [shortfall, ...found.warnings] }
  })
  const width = process.stdout.columns || Number(process.env.COLUMNS) || Infinity
  if (options.json) printJson(usage)
  else console.log(usageTable(usage, query, settings.currency, width))
  return EXIT.done
}
