import { createReadStream, type Stats, statSync } from 'node:fs'
import { join } from 'node:path'
import progress from 'cli-progress'
import { InputError, isSystemError, messageOf } from '../base/errors.ts'
import { loadSettings } from '../home/settings.ts'
import { importLogs } from '../imports/dsh-logs/import-logs.ts'
import { dshSessionsFolder, findLogs, isLogName, unreadStoreIn } from '../imports/dsh-logs/log-file.ts'
import { importExport } from '../imports/import-export.ts'
import { otherKindIn, otherKindOf } from '../imports/other-logs.ts'
import { type CommonOptions, EXIT, sourceOf } from './common.ts'
import { count, plural, printable } from './format.ts'
import { withStore } from './with-store.ts'

const MAX_NAMED_LINES = 20

/** It draws only on a terminal. */
function progressBar(label: string, total: number) {
  const bar = new progress.SingleBar({ format: `${label} [{bar}] {percentage}%`, clearOnComplete: true })
  bar.start(total, 0)
  return bar
}

export function importRecords(options: CommonOptions, given: string[]): Promise<number> {
  const source = sourceOf(options)
  const { home } = source
  const settings = loadSettings(source)
  const upstreams = [...settings.upstreams.keys(), ...settings.config.prices.map(({ upstream }) => upstream)]
  return withStore(home, async (store) => {
    const result = { added: 0, known: 0, bad: 0, unmetered: 0 }
    const issues: string[] = []
    const skip = (path: string, cause: string) => issues.push(`wiremeter: cannot import ${path}: ${cause}.`)
    const logs: string[] = []

    const importLines = async (path: string, stats: Stats | null) => {
      const bar = progressBar('Records', stats?.size ?? 0)
      const input = stats ? createReadStream(path) : process.stdin
      const timer = setInterval(() => bar.update(input.bytesRead), 100)
      const onBad = (line: number, cause: string) =>
        result.bad <= MAX_NAMED_LINES && issues.push(`${path}:${line}: ${cause}`)
      const format = /\.[ct]sv$/i.test(path) ? 'csv' : 'jsonl'
      await importExport(input, format, { store, upstreams, result, onBad }).finally(() => {
        clearInterval(timer)
        bar.stop()
      })
    }

    for (const path of given.length > 0 ? given : [dshSessionsFolder(process.env)]) {
      try {
        const stats = path === '-' ? null : statSync(path)
        const found = stats?.isDirectory() ? findLogs(path) : isLogName(path) ? [path] : null
        const unread = stats?.isDirectory() && (unreadStoreIn(path) ?? unreadStoreIn(join(path, 'sessions')))
        if (unread) issues.push(`wiremeter: cannot import ${unread}.`)
        else if (found?.length === 0) skip(path, `it holds ${otherKindIn(path) ?? 'no DSH session log'}`)
        const other = !found && stats?.isFile() && otherKindOf(path)
        if (found) for (const log of found) logs.push(log)
        else if (other) skip(path, `it is ${other}`)
        else await importLines(path, stats)
      } catch (error) {
        if (!(error instanceof InputError || isSystemError(error))) throw error
        skip(path, messageOf(error))
      }
    }
    if (logs.length > 0) {
      const bar = progressBar('DSH sessions', logs.length)
      const onProgress = (done: number) => {
        bar.update(done)
        bar.render()
      }
      try {
        importLogs(logs, {
          store,
          journals: home.journals,
          result,
          onSkipped: skip,
          ...(process.stderr.isTTY && { onProgress }),
        })
      } finally {
        bar.stop()
      }
    }

    for (const complaint of issues) console.error(printable(complaint))
    const skipped =
      result.bad > 0 ? ` Skipped ${plural(result.bad, 'bad line')}; correct and import again.` : ''
    const unmetered = result.unmetered > 0 ? ` and ${plural(result.unmetered, 'unmetered call')}` : ''
    console.log(
      `Imported ${plural(result.added, 'record')}${unmetered}; ${count(result.known)} already in the ledger.${skipped}`,
    )
    if (logs.length > 0)
      console.log("DSH's logs lack title and search calls, so DeepSeek billed somewhat more than these.")
    return issues.length > 0 ? EXIT.badInput : EXIT.done
  })
}
