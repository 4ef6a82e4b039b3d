import type { CacheBreak } from '../../contract/record.ts'
import { instructionsOf, type Outline, outlineOf, toolsText } from './outline.ts'
import { type Counts, idleMsBetween, isStillStoring, shortfallOf, unexplainedBreak } from './shortfall.ts'
import { isSameConversation, type Similarity, similarityOf } from './similarity.ts'

export interface CountedBody extends Counts {
  body: Uint8Array
}

/** A request that fell short, and the earlier ones of its session, newest first. */
export interface Suspect {
  request: CountedBody
  earlier: CountedBody[]
  /** The session's last request in the ledger, if memory has none that this one could continue. */
  recalled: Counts | null
}

type Read = Counts & { outline: Outline }
type Earlier = Read & Similarity
type Finding = Pick<CacheBreak, 'cause'> & Partial<CacheBreak>

/** Why the request missed the cache; null if no earlier request had cached its prompt. */
export function diagnose({ request: given, earlier: bodies, recalled }: Suspect): CacheBreak | null {
  const outline = outlineOf(given.body, given)
  if (!outline) return unexplainedBreak(recalled ?? bodies[0], given)
  const request = { ...given, outline }
  const all = bodies.flatMap((counts): Earlier[] => {
    const own = outlineOf(counts.body, counts)
    return own ? [{ ...counts, outline: own, ...similarityOf(own, outline) }] : []
  })
  const closeness = ({ common, recurring, sameSystem, sameTools, model }: Earlier) =>
    4 * (common + recurring) + Number(sameSystem) + Number(sameTools) + Number(model === request.model)
  const [closest] = all
    .filter((earlier) => isSameConversation(earlier.outline, outline, earlier))
    .toSorted((a, b) => closeness(b) - closeness(a))

  const compacted = compactedBy(request, all, closest)
  // Some agents ask for the summary in a conversation of its own, which quotes the whole of the last one.
  const previous = compacted ?? closest ?? (request.isCompaction ? all[0] : undefined)
  // A request without an assistant message starts a new conversation, which has no cache to lose.
  if (!previous)
    return recalled?.isCompaction ||
      request.isCompaction ||
      outline.messages.some(({ role }) => role === 'model')
      ? unexplainedBreak(recalled, request)
      : null
  // Whatever else a compaction call changes, such as leaving the tools out, it does so in order to compact.
  const isOfCompaction = compacted || (request.isCompaction && differenceOf(previous.outline, outline))
  const lostTokens = shortfallOf(isOfCompaction ? previous.storedTokens : expectedHit(previous), request)
  const finding = isOfCompaction ? { cause: 'compaction' as const } : firstDifference(previous, request)
  if (lostTokens === 0 || !finding) return null
  return { lostTokens, tool: null, change: null, message: null, idleMs: null, ...finding }
}

/** The request whose history this one has replaced with a summary, which need share no message with it. */
function compactedBy(request: Read, all: Earlier[], closest: Earlier | undefined): Earlier | undefined {
  const isAnnounced = request.isCompaction || all[0]?.isCompaction === true
  const previous = isAnnounced ? (all.find(({ sameSystem }) => sameSystem) ?? closest) : closest
  if (!previous) return undefined
  const { messages } = previous.outline
  // A history that only ends sooner was rewound.
  const isRewritten = previous.common < messages.length && (isAnnounced || previous.recurring > 0)
  const hasShrunk =
    request.outline.messages.length < messages.length && request.promptTokens < previous.promptTokens * 0.75
  return isRewritten && (isAnnounced || hasShrunk) && isNewest(previous, closest, all) ? previous : undefined
}

/** A request that continues another conversation whole is not the summary of this one. */
function isNewest(previous: Earlier, closest: Earlier | undefined, all: Earlier[]): boolean {
  if (!closest || closest === previous) return true
  const isContinued = closest.common === closest.outline.messages.length
  return !isContinued || (closest.common < 2 && all.indexOf(previous) < all.indexOf(closest))
}

/** A branch or a rewind asks something new, so only the part before it could have hit. */
function expectedHit({ outline, common, recurring, isEdited, storedTokens }: Earlier): number {
  if (common === outline.messages.length || recurring > 0 || isEdited) return storedTokens
  const lengthUpTo = (count: number) =>
    outline.messages
      .slice(0, count)
      .reduce(
        (sum, { text }) => sum + text.length,
        instructionsOf(outline).length + toolsText(outline).length,
      )
  // Characters tell tokens only roughly, so this errs low.
  return Math.floor((0.6 * storedTokens * lengthUpTo(common)) / lengthUpTo(Infinity))
}

function firstDifference(previous: Earlier, request: Read): Finding | null {
  if (previous.model !== request.model) return { cause: 'model' }
  const difference = differenceOf(previous.outline, request.outline)
  if (difference || isStillStoring(previous, request)) return difference
  return { cause: 'expired', idleMs: idleMsBetween(previous, request) }
}

/** The first in the order of the provider's prompt; null if the later prompt only adds to the earlier. */
export function differenceOf(before: Outline, after: Outline): Finding | null {
  const placeIn = (part: 'hoisted' | 'preamble' | 'messages') => {
    const [was, is] = [before[part], after[part]]
    const isOpenEnded = part === 'messages'
    for (let at = 0; at < (isOpenEnded ? was.length : Math.max(was.length, is.length)); at++)
      if (was[at]?.text !== is[at]?.text) return { at, message: (is[at] ?? was[at])?.position ?? null }
    return null
  }
  const [hoisted, preamble, history] = [placeIn('hoisted'), placeIn('preamble'), placeIn('messages')]
  if (before.effort !== after.effort) return { cause: 'effort' }
  if (before.system !== after.system) return { cause: 'system' }
  if (hoisted) return { cause: 'system', message: hoisted.message }
  if (toolsText(before) !== toolsText(after))
    return { cause: 'tools', ...changedTool(before.tools, after.tools) }
  if (before.format !== after.format) return { cause: 'system' }
  if (preamble) return { cause: 'system', message: preamble.message }
  // Pro's lowest effort has no line of its own, so turning thinking on or off first shows at an earlier answer.
  const answerAt = before.messages.findIndex(({ role }) => role === 'model')
  if (before.keepsThoughts !== after.keepsThoughts && answerAt >= 0 && answerAt <= (history?.at ?? Infinity))
    return { cause: 'effort' }
  return history && { cause: 'history', message: history.message }
}

function changedTool(before: Outline['tools'], after: Outline['tools']): Pick<CacheBreak, 'tool' | 'change'> {
  const found = after.findIndex(({ definition }, index) => definition !== before[index]?.definition)
  const [was, is] = found < 0 ? [before[after.length]] : [before[found], after[found]]
  const placeIn = (tools: Outline['tools'], name: string) => tools.findIndex((tool) => tool.name === name)
  if (is && placeIn(before, is.name) < 0) return { tool: is.name, change: 'added' }
  if (!was || !is || placeIn(after, was.name) < 0)
    return { tool: (was ?? is)?.name ?? null, change: 'removed' }
  if (was.name === is.name) return { tool: is.name, change: 'changed' }
  // One tool that moves shifts its neighbours by a single place.
  return { tool: placeIn(after, was.name) > placeIn(before, is.name) ? was.name : is.name, change: 'moved' }
}
