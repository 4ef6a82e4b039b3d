import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { setTimeout as delay } from 'node:timers/promises'
import * as z from 'zod'
import type { Message } from '../../base/errors.ts'
import { packageFile } from '../../base/package-files.ts'
import { WorkerClient } from '../../base/worker-client.ts'
import { msg } from '../../contract/messages/index.ts'
import { readJsonFile } from '../../home/documents.ts'
import { writeJsonFile } from '../../home/json-file.ts'
import type { Home } from '../../home/paths.ts'
import { unreadStoreIn } from './log-file.ts'

/** DSH has this long to start before its history is read. */
const DELAY_MS = 1500

const State = z.object({
  beforeMs: z.number(),
  /** Each as its path, a colon and its cause. Null until the import has ended. */
  skipped: z.array(z.string()).nullable(),
  /** A digest of the code that skipped them. */
  reader: z.string().optional(),
})
const Imports = z.record(z.string(), State).catch({})

export interface FirstImport {
  home: Home
  folder: string
  beforeMs: number
  /** What an earlier version skipped. Only that is imported, so that nothing which the user has deleted comes back. */
  retries: string[] | null
}

/** A warning for all history that the plugin's own imports could not read. */
export async function skippedLogs(home: Home): Promise<Message[]> {
  return Object.entries(Imports.parse(readJsonFile(home.dshImports)))
    .flatMap(([folder, { skipped }]) => [unreadStoreIn(folder) ?? [], skipped ?? []].flat())
    .map((cause) => msg('log_skipped', { cause }))
}

/**
 * Imports what DSH logged before the plugin first ran, on a thread of its own. One that is cut short is taken up at the
 * next start, and logs that were skipped are tried again after an upgrade.
 */
export async function importHistoryOnce(home: Home, folder: string, nowMs: number): Promise<void> {
  const save = (state: z.infer<typeof State>) =>
    writeJsonFile(home.dshImports, { ...readJsonFile(home.dshImports), [folder]: state })
  const known = Imports.parse(readJsonFile(home.dshImports))[folder]
  const { beforeMs, skipped } = known ?? { beforeMs: nowMs, skipped: existsSync(folder) ? null : [] }
  if (!known) await save({ beforeMs, skipped })
  if (skipped?.length === 0) return
  // The script names the digests of the chunks that it loads, so its own digest changes with any of them.
  const reader = hash('sha256', await readFile(packageFile('#import-worker'))).slice(0, 16)
  if (known?.reader === reader) return
  await delay(DELAY_MS)
  const worker = new WorkerClient<{ run(input: FirstImport): string[] }>('#import-worker')
  const causes = await worker
    .call('run', { home, folder, beforeMs, retries: skipped })
    .finally(() => worker.close())
  await save({ beforeMs, skipped: causes, reader })
}
