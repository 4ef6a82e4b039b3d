import { InputError, isSystemError } from '../../base/errors.ts'
import { nameOf } from '../../base/json.ts'
import { realFolder } from '../../base/real-folder.ts'
import { isDeepSeekProvider } from '../../contract/dsh-providers.ts'
import { DEEPSEEK, LOGGED_ID_PREFIX } from '../../contract/record.ts'
import { JournalMerger } from '../../ledger/journal-merger.ts'
import type { SqliteStore } from '../../ledger/sqlite/store.ts'
import { importedFacts, type ImportResult } from '../import-export.ts'
import { isMetered, unmatched } from '../pairing.ts'
import { type Header, type LoggedCall, readHeader, readSessionLog, type SessionLog } from './session-log.ts'

export interface LogImport {
  store: SqliteStore
  journals: string
  result: ImportResult
  /** Later calls are left out. */
  beforeMs?: number
  /** The other logs are read only to place these. */
  only?: ReadonlySet<string>
  onProgress?: (done: number) => void
  onSkipped: (path: string, cause: string) => void
}

/** Where a session's calls belong: its project, and the top session's turn at each time. */
interface Placing {
  project: string | null
  turnAt(ms: number): number | null
}

/** Adds the calls of DSH's session logs that the ledger lacks. It only reads them. */
export function importLogs(paths: string[], job: LogImport): void {
  let done = 0
  const attempt = <T>(path: string, read: () => T): T | undefined => {
    try {
      return read()
    } catch (error) {
      if (!(error instanceof InputError || isSystemError(error))) throw error
      job.onSkipped(path, error.message)
      job.onProgress?.(++done)
      return undefined
    }
  }
  const logs = paths.flatMap((path) => attempt(path, () => ({ path, header: readHeader(path) })) ?? [])
  const placings = new Map<string, Placing>()
  // A parent is older than its subagents, so it is placed first.
  for (const { path, header } of logs.toSorted((a, b) => a.header.createdAt - b.header.createdAt)) {
    const log = attempt(path, () => readSessionLog(path, header))
    if (!log) continue
    const parent = header.origin === 'subagent' ? nameOf(header.parentSession) : null
    const placing = placingOf(header, log, parent === null ? null : placings.get(parent))
    placings.set(header.id, placing)
    const calls = log.calls.filter(({ toMs }) => toMs < (job.beforeMs ?? Infinity))
    if (job.only?.has(path) !== false) addCalls(header.id, { ...log, calls }, { ...placing, parent }, job)
    job.onProgress?.(++done)
  }
}

/** `above` is null for a session at the top, and undefined for a subagent whose parent's log is gone. */
function placingOf(
  { cwd, createdAt }: Header,
  { turns }: SessionLog,
  above: Placing | null | undefined,
): Placing {
  const starts = turns.map(({ turn, startedAtMs }, index) => ({
    startedAtMs,
    turn: above === null ? turn : (above?.turnAt(index === 0 ? createdAt : startedAtMs) ?? null),
  }))
  return {
    project: above?.project ?? nameOf(cwd && realFolder(cwd)),
    turnAt: (ms) => starts.findLast(({ startedAtMs }) => startedAtMs <= ms)?.turn ?? null,
  }
}

function addCalls(
  session: string,
  { calls, adapters }: SessionLog,
  place: Placing & { parent: string | null },
  { store, journals, result }: LogImport,
): void {
  if (calls.length === 0) return
  // A call is in a journal before it is in a log, so after this the ledger has every metered one that was just read.
  new JournalMerger(store, journals).mergeOthers({ live: true })
  store.write(() => {
    const stored = store.requests.inSessions([session])
    const ids = new Set(stored.map(({ id }) => id))
    const idOf = ({ name }: LoggedCall) => `${LOGGED_ID_PREFIX}${session}-${name}`
    const missing = unmatched(calls, stored.filter(isMetered)).filter((call) => !ids.has(idOf(call)))
    const records = missing.map((call) => {
      const { provider, model, tokens, outcome, purpose, fromMs, toMs } = call
      const isDeepSeek = isDeepSeekProvider(provider ?? '', { model, adapter: adapters.get(provider) })
      const upstream = isDeepSeek ? DEEPSEEK : (provider ?? 'unknown')
      const { parent, project } = place
      return importedFacts({
        id: idOf(call),
        startedAt: fromMs,
        durationMs: toMs - fromMs,
        upstream,
        model,
        tokens,
        outcome,
        purpose,
        session,
        parent,
        project,
        client: 'dsh',
        turn: call.isInTurn || parent !== null ? place.turnAt(fromMs) : null,
      })
    })
    const added = store.add(records)
    for (const call of missing) store.notes.forgetUnmetered(session, call)
    result.added += added
    result.known += calls.length - added
  })
}
