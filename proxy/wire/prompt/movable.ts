// Finds a script whose prompts share nearly everything, but not their beginning, and so never hit the cache.
import { type Segment, split } from './segments.ts'
import { NORMAL_SHORTFALL } from './shortfall.ts'

const NEARLY_ALL = 0.8

const sentencesOf = (text: string) => text.split(/(?<=\n|\. |。)/)
const sum = (figures: number[]) => figures.reduce((total, figure) => total + figure, 0)

/** Marks what the prompt before had too, from their first difference on. Both are the start of a conversation. */
export function withMovable(segments: Segment[], before: Segment[]): Segment[] {
  const changedAt = segments.findIndex(({ digest }, at) => digest !== before[at]?.digest)
  const weights = segments.map(({ weight }) => weight)
  if (changedAt < 0 || before.length === 0 || sum(weights.slice(changedAt)) < NORMAL_SHORTFALL)
    return segments
  const digests = new Set(before.map(({ digest }) => digest))
  const sentences = new Set(before.slice(changedAt).flatMap(({ text }) => sentencesOf(text)))
  const shares = segments.map(({ digest, text }, at) => {
    if (at < changedAt || digests.has(digest)) return { same: 1, movable: Number(at >= changedAt) }
    const own = sentencesOf(text)
    const lengthFrom = (start: number) =>
      sum(own.slice(start).map((sentence) => (sentences.has(sentence) ? sentence.length : 0)))
    const firstNew = Math.max(
      own.findIndex((sentence) => !sentences.has(sentence)),
      0,
    )
    return {
      same: lengthFrom(0) / (text.length || 1),
      movable: lengthFrom(at === changedAt ? firstNew : 0) / (text.length || 1),
    }
  })
  const weightOf = (name: 'same' | 'movable') =>
    weights.map((weight, at) => weight * (shares[at]?.[name] ?? 0))
  const movable = weightOf('movable')
  if (sum(weightOf('same')) < NEARLY_ALL * sum(weights) || sum(movable) < NORMAL_SHORTFALL) return segments
  return segments.flatMap((segment, at) => (movable[at] ? split(segment, movable[at], 'movable') : segment))
}
