// Turns a prompt's weights into whole tokens that add up to the provider's count.
import type { Sizes } from './sizes.ts'

/** A step may be this many times, or this many tokens, off its weight. Beyond that, something else has changed too. */
const MAX_FACTOR = 2
const MAX_SLACK = 128

/** A prompt that the provider has counted. */
export interface Counted {
  digests: Float64Array
  tokens: Float64Array
}

/** Whole numbers in the proportions of the weights. Rounding each running sum makes them add up to the total. */
export function apportion(total: number, weights: Float64Array): Float64Array {
  const whole = weights.reduce((sum, weight) => sum + weight, 0)
  let [weightSoFar, givenSoFar] = [0, 0]
  return weights.map((weight) => {
    const before = givenSoFar
    givenSoFar = whole === 0 ? 0 : Math.round((total * (weightSoFar += weight)) / whole)
    return givenSoFar - before
  })
}

/** How many segments two prompts have in common from their start. */
export function commonLength(a: Float64Array, b: Float64Array): number {
  const differing = a.findIndex((digest, at) => digest !== b[at])
  return differing < 0 ? a.length : differing
}

/** The tokens that the earlier prompt gave each segment; -1 for a segment that it lacks. */
function carriedFrom(digests: Float64Array, earlier: Counted): Float64Array {
  const common = commonLength(digests, earlier.digests)
  // After an edit or a compaction, what has stayed stands in another place.
  const moved = new Map<number, number[]>()
  for (let at = earlier.digests.length - 1; at >= common; at--) {
    const digest = earlier.digests[at] ?? 0
    const same = moved.get(digest) ?? []
    same.push(earlier.tokens[at] ?? 0)
    moved.set(digest, same)
  }
  return digests.map((digest, at) => (at < common ? earlier.tokens[at] : moved.get(digest)?.pop()) ?? -1)
}

/** What the earlier prompt had keeps its tokens, and what is new shares the growth of the count. */
export function scaled(
  { rows, rowOf, digests, weights }: Sizes,
  count: number,
  earlier: Counted | undefined,
): Float64Array {
  const kindAt = (at: number) => rows[rowOf[at] ?? 0]?.kind
  const sumOf = (figures: Float64Array) => figures.reduce((sum, figure) => sum + figure, 0)
  const carried = earlier ? carriedFrom(digests, earlier) : weights.map(() => -1)
  const fixed = carried.map((tokens) => Math.max(tokens, 0))
  const open = weights.map((weight, at) => (carried[at] === -1 ? weight : 0))
  /** Gives some of the open segments their weight times a factor, if that leaves something for the others. */
  const settle = (isMeant: (at: number) => boolean, factor: number) => {
    const tokens = open.map((weight, at) => (isMeant(at) ? Math.round(weight * factor) : 0))
    if (sumOf(fixed) + sumOf(tokens) >= count || !open.some((weight, at) => weight > 0 && !isMeant(at)))
      return
    for (const [at, share] of tokens.entries()) {
      if (share === 0) continue
      fixed[at] = share
      open[at] = 0
    }
  }

  const [growth, expected] = [count - sumOf(fixed), sumOf(open)]
  // An image has the tokens that the text beside it leaves.
  const hasMedia = open.some((weight, at) => weight > 0 && kindAt(at) === 'media')
  const isNear =
    Math.abs(growth - expected) <= MAX_SLACK ||
    (growth < expected * MAX_FACTOR && expected < growth * MAX_FACTOR)
  if (growth < 0 || (growth > 0 && expected === 0) || !(isNear || hasMedia))
    return apportion(
      count,
      weights.map((weight, at) => (carried[at] === -1 ? weight : (carried[at] ?? 0))),
    )
  if (hasMedia) settle((at) => kindAt(at) !== 'media', 1)
  // In whole percent, so that the sessions of one agent have the same definitions, and the ledger stores them once.
  else settle((at) => kindAt(at) === 'tool_definition', Math.round((100 * growth) / expected) / 100)
  return apportion(count - sumOf(fixed), open).map((share, at) => share + (fixed[at] ?? 0))
}
