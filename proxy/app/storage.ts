import { randomBytes, randomUUID } from 'node:crypto'
import { WorkerClient } from '../base/worker-client.ts'
import type { ExportSource } from '../contract/export.ts'
import type { Home } from '../home/paths.ts'
import { Ledger } from '../ledger/ledger.ts'
import type { Queries } from '../reports/index.ts'
import type { Configuration } from '../sync/configuration.ts'
import type { AppEvents } from './events.ts'
import type { LedgerWorker } from './workers/ledger-worker.ts'

/** The ledger with its thread. `settled` resolves when the requests that have finished so far have their records. */
export function openStorage(
  home: Home,
  configuration: Configuration,
  events: AppEvents,
  settled: () => Promise<void>,
) {
  const owner = randomBytes(8).toString('hex')
  const thread = new WorkerClient<LedgerWorker>('#ledger-worker', {
    workerData: { home, owner },
    resourceLimits: { maxYoungGenerationSizeMb: 8 },
  })
  const ledger = new Ledger(home, owner, thread, {
    foreign: (facts) => events.emit('foreignRecord', facts),
    imported: () => events.emit('figuresChanged'),
    checked: () => events.emit('ledgerChecked'),
  })
  let recovered: Promise<void> | undefined
  const queries: Queries = {
    async ask(name, input, { view = configuration.view() } = {}) {
      await settled()
      await ledger.sync()
      return thread.call('query', name, input, view)
    },
    shortfall: () => ledger.shortfall,
  }

  /** While the ledger cannot be written or is damaged, it reads from a copy that has the journals' records too. */
  async function openExport(): Promise<ExportSource> {
    await settled()
    await ledger.syncPatiently(true)
    const view = configuration.view()
    const copy = ledger.lag ? randomUUID() : undefined
    const lost = copy ? await thread.call('rescue', copy, ledger.unwritten) : []
    return {
      losses: ledger.loss ? [ledger.loss.message, ...lost] : lost,
      page: (query) => thread.call('query', 'exportPage', query, view, copy),
      notesOf: (sessions) => thread.call('query', 'sessionNotes', sessions, view, copy),
      close: () => void (copy && thread.call('release', copy).catch(() => {})),
    }
  }

  return {
    ledger,
    queries,
    openExport,
    /** So that a record can wait for it, it merges the journals only once, for what a crash has left in them. */
    requestsBefore: async (session: string, toMs: number, limit: number) => {
      await (recovered ??= ledger.sync())
      return thread.call('requestsBefore', session, toMs, limit)
    },
    close: () => ledger.close().finally(() => thread.close()),
  }
}
