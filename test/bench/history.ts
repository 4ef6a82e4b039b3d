import { fork } from 'node:child_process'
import { once } from 'node:events'
import { createWriteStream, statSync } from 'node:fs'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { BIN } from '../support/command.ts'
import { tempDirectory } from '../support/home.ts'

export const YEAR_MS = 365 * 86_400_000

/** Round the clock for a year: sessions of 50 requests, three at a time, in 12 projects, with 3 models, 3 purposes and 2 keys. */
export function* history(records) {
  const firstMs = Date.now() - YEAR_MS
  for (let index = 0; index < records; index++) {
    const session = Math.floor(index / 150) * 3 + (index % 3)
    const project = (session * 7) % 12
    yield {
      id: `${index.toString(36).padStart(8, '0')}-0123456789abcdef-0`,
      startedAt: new Date(firstMs + (index / records) * YEAR_MS).toISOString(),
      model: ['deepseek-flash', 'deepseek-flash', 'deepseek-v4-pro', 'deepseek-flash', 'own-model'][
        session % 5
      ],
      tokens: {
        input: 200 + (index % 3000),
        cacheRead: index % 150 < 3 ? 0 : 40_000 + (index % 9000),
        output: 100 + (index % 700),
      },
      ttftMs: 300 + (index % 900),
      durationMs: 6000,
      generationMs: 5000,
      session: `session-${session}`,
      turn: 1 + Math.floor((index % 150) / 15),
      project: `/projects/${project}`,
      purpose: index % 50 === 0 ? 'title' : index % 23 === 0 ? 'search' : 'chat',
      key: `key-${project % 2}`,
    }
  }
}

export async function importInto(home, records) {
  const file = join(tempDirectory(), 'history.jsonl')
  await pipeline(
    Readable.from(history(records).map((line) => `${JSON.stringify(line)}\n`)),
    createWriteStream(file),
  )
  const report =
    'data:text/javascript,process.on("beforeExit",()=>process.connected&&(process.send(process.resourceUsage().maxRSS),process.disconnect()))'
  const startedMs = performance.now()
  const child = fork(BIN, ['import', file, '--home', home.directory], {
    execArgv: ['--import', report],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  })
  const [[peakKib]] = await Promise.all([once(child, 'message'), once(child, 'exit')])
  return {
    'import, records/s': records / ((performance.now() - startedMs) / 1000),
    'import, peak MiB': peakKib / 1024,
    'bytes a record': statSync(home.ledger).size / records,
  }
}
