import { mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { type App, startApp } from '../app/app.ts'
import { removeSync } from '../base/remove.ts'
import { homeAt } from '../home/paths.ts'
import { EXIT } from './common.ts'
import { startSimulatedProvider } from './demo/provider.ts'
import { sendSampleCalls } from './demo/sample-calls.ts'
import { periodLine } from './period-line.ts'
import { advise, profile } from './profile.ts'
import { report } from './report.ts'
import { requestLine } from './request-line.ts'
import { watchStopSignals } from './stop-signals.ts'

export async function demo({ port, keep }: { port: number; keep?: boolean }): Promise<number> {
  const stop = watchStopSignals()
  const home = mkdtempSync(join(tmpdir(), 'wiremeter-demo-'))
  const provider = await startSimulatedProvider()
  let app: App | undefined
  try {
    app = await startApp({
      home: homeAt(home),
      upstream: provider.url,
      host: '127.0.0.1',
      port,
      env: {},
      onRecord: (...record) => console.log(`[simulated] ${requestLine(...record)}`),
      onNotice: (message) => console.error(`wiremeter: ${message}`),
    })
    console.log(`The real proxy is at ${app.url}, in front of a simulated provider.`)
    console.log('Tokens and timings are made up, nothing is billed, and your own ledger is not touched.')
    console.log(`${periodLine(app.settings, Date.now())}\n`)
    await sendSampleCalls(app.url, provider.replyNext)
    console.log('\nSimulated totals, as "wiremeter report" shows them:\n')
    await report({ home, by: 'model' })
    console.log('\nAs "wiremeter profile" shows them:\n')
    await profile({ home })
    console.log('\nAs "wiremeter advise" shows them:\n')
    await advise({ home })
    if (keep) {
      console.log(
        `\nTry ${app.url}/v1 or ${app.url}/anthropic with any key, and ${app.url}/metrics. Ctrl-C stops it.`,
      )
      console.log(`The dashboard is at ${app.dashboardLink()}`)
      await stop.asked
    }
    return EXIT.done
  } finally {
    await app?.close(stop.hurry)
    provider.close()
    removeSync(home)
  }
}
