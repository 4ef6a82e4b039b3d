import { parentPort, workerData } from 'node:worker_threads'
import { InputError, messageOf } from './contract/input.ts'
import type { Answer, Call, LedgerCalls, View, WorkerSetup } from './ledger/calls.ts'
import { LedgerError } from './ledger/errors.ts'
import { Keeper } from './ledger/keeper.ts'
import { PriceList } from './pricing/price-list.ts'
import type { Lens } from './reports/lens.ts'
import { requestsPage } from './reports/requests.ts'
import { sessionReport, taskDetail } from './reports/session.ts'
import { todayReport, usageReport } from './reports/usage.ts'
import { Zone } from './time/zone.ts'

const lensOf = ({ prices, timeZone }: View): Lens => ({
  prices: new PriceList(prices),
  zone: new Zone(timeZone),
})

function serve({ home, owner }: WorkerSetup): void {
  const keeper = new Keeper(home, owner)
  const calls: LedgerCalls = {
    sync: (request) => keeper.sync(request),
    follow: () => keeper.follow(),
    requests: (query, view) => keeper.read((store) => requestsPage(store, query, lensOf(view))),
    usage: (query, view) => keeper.read((store) => usageReport(store, query, lensOf(view))),
    session: (session, view) =>
      keeper.read((store) => sessionReport(store, session, lensOf(view), view.nowMs)),
    task: (query, view) => keeper.read((store) => taskDetail(store, query, lensOf(view))),
    today: (view) => keeper.read((store) => todayReport(store, lensOf(view), view.nowMs)),
    close: () => keeper.close(),
  }
  const answer = ({ id, name, args }: Call): Answer => {
    try {
      return { id, result: Reflect.apply(calls[name], calls, args) }
    } catch (error) {
      const kind = error instanceof LedgerError ? error.code : error instanceof InputError ? 'input' : 'fault'
      return { id, failure: { kind, message: messageOf(error) } }
    }
  }
  parentPort?.on('message', (call: Call) => parentPort?.postMessage(answer(call), []))
}

// oxlint-disable-next-line typescript/no-unsafe-argument -- set by LedgerThread
serve(workerData)
