import { type CacheBreak, DEEPSEEK, type Facts, type Protocol } from '../../contract/record.ts'

/** Hits come in blocks, so a few hundred tokens are always missing. */
export const NORMAL_SHORTFALL = 1024
const NORMAL_SHARE = 0.02
/** Storing a prefix takes seconds. */
const STORING_MS = 10_000

/** What is known of a finished request without reading its body. */
export interface Counts {
  protocol: Protocol
  /** The one that is billed. */
  model: string | null
  isCompaction: boolean
  promptTokens: number
  hitTokens: number
  /** How much of the prompt the provider has stored. */
  storedTokens: number
  startedAtMs: number
  endedAtMs: number
}

/** The tokens that missed although `stored` were there, or 0 if that is no more than normal. */
export function shortfallOf(stored: number, { promptTokens, hitTokens }: Counts): number {
  const expected = Math.min(stored, promptTokens)
  const lost = expected - hitTokens
  return lost >= Math.max(NORMAL_SHORTFALL, expected * NORMAL_SHARE) ? lost : 0
}

/** Null unless the provider counted one prompt. With tools that run on the server, its counts cover several. */
export function countsOf(facts: Facts, model: string | null): Counts | null {
  const { upstream, protocol, purpose, tokens, uses, startedAtMs, durationMs } = facts
  const { input, cacheRead, cacheWrite } = tokens
  if (protocol === null || input === null || cacheRead === null || uses.search || uses.fetch) return null
  const cached = cacheRead + (cacheWrite ?? 0)
  if (input + cached === 0) return null
  // Another provider may have no cache, or one that stores only what it says it has written.
  const storesAll = upstream === DEEPSEEK || (cacheRead > 0 && !cacheWrite)
  return {
    protocol,
    model,
    isCompaction: purpose === 'compaction',
    promptTokens: input + cached,
    hitTokens: cacheRead,
    storedTokens: storesAll ? input + cached : cached,
    startedAtMs,
    endedAtMs: startedAtMs + Math.round(durationMs ?? 0),
  }
}

/** A conversation grows, and seldom to more than twice its size in one step. A title or a new agent is far smaller. */
export function mayContinue(previous: Counts, request: Counts): boolean {
  return previous.promptTokens <= request.promptTokens && request.promptTokens <= 2 * previous.promptTokens
}

/** The loss that the counts alone show, where there are no bodies to find its cause in. */
export function unexplainedBreak(previous: Counts | null | undefined, request: Counts): CacheBreak | null {
  if (!previous) return null
  const isOfCompaction = previous.isCompaction || request.isCompaction
  const lostTokens =
    isOfCompaction || mayContinue(previous, request) ? shortfallOf(previous.storedTokens, request) : 0
  if (lostTokens === 0 || isStillStoring(previous, request)) return null
  const cause = previous.model !== request.model ? 'model' : isOfCompaction ? 'compaction' : 'unknown'
  const idleMs = cause === 'unknown' ? idleMsBetween(previous, request) : null
  return { cause, lostTokens, tool: null, change: null, message: null, idleMs }
}

export const idleMsBetween = (previous: Counts, request: Counts) =>
  Math.max(request.startedAtMs - previous.endedAtMs, 0)

/** Only the newest part missed, so soon after it was sent that the provider may not have stored it yet. */
export function isStillStoring(previous: Counts, request: Counts): boolean {
  const lacksOnlyNewest = request.hitTokens > 0 && request.hitTokens > previous.hitTokens - NORMAL_SHORTFALL
  return idleMsBetween(previous, request) < STORING_MS && lacksOnlyNewest && previous.hitTokens > 0
}
