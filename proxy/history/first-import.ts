import { existsSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import * as z from 'zod'
import { readJsonFile, writeJsonFile } from '../home/json-file.ts'
import { packageFile } from '../home/package-files.ts'
import type { Home } from '../home/paths.ts'

/** DSH has this long to start before its history is read. */
const DELAY_MS = 1500

const Imports = z
  .record(z.string(), z.object({ beforeMs: z.number(), skipped: z.array(z.string()).nullable() }))
  .catch({})

export interface FirstImport {
  home: Home
  folder: string
  beforeMs: number
}

/** A warning for each log that the plugin's own imports could not read. */
export async function skippedLogs(home: Home): Promise<string[]> {
  return Object.values(Imports.parse(await readJsonFile(home.dshImports))).flatMap(({ skipped }) =>
    (skipped ?? []).map((cause) => `Not imported: ${cause}.`),
  )
}

/** Imports what DSH logged before the plugin first ran, on a thread of its own. One that is cut short is taken up at the next start. */
export async function importHistoryOnce(home: Home, folder: string, nowMs: number): Promise<void> {
  const save = async (state: z.infer<typeof Imports>[string]) =>
    writeJsonFile(home.dshImports, { ...(await readJsonFile(home.dshImports)), [folder]: state })
  const { beforeMs, skipped } = Imports.parse(await readJsonFile(home.dshImports))[folder] ?? {
    beforeMs: nowMs,
    skipped: existsSync(folder) ? null : [],
  }
  if (beforeMs === nowMs) await save({ beforeMs, skipped })
  if (skipped !== null) return
  await delay(DELAY_MS)
  const workerData: FirstImport = { home, folder, beforeMs }
  const causes = await new Promise<string[]>((resolve, reject) =>
    new Worker(packageFile('#import-worker'), { workerData }).on('message', resolve).on('error', reject),
  )
  await save({ beforeMs, skipped: causes })
}
