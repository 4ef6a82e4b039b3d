// Where the bars and marks of a session's chart go. Along the chart, each request is one unit wide.
import { ROW_KINDS, type RowKind } from '../../../proxy/contract/part-kinds.ts'
import type { TimelineStep } from '../../../proxy/contract/profile.ts'
import type { Share } from './parts.ts'

/** With more requests than this there is no room for gaps between the bars. */
export const MAX_SPACED = 120
/** No bar is wider than one of so many would be. */
const MIN_SLOTS = 10

/** The round number at the top of the axis. Its half is round too. */
function axisTop(heights: number[]): number {
  const sorted = heights.toSorted((a, b) => a - b)
  const [usual, tallest] = [sorted[Math.floor(sorted.length * 0.97)] ?? 0, sorted.at(-1) ?? 0]
  if (tallest === 0) return 0
  // One cache break can cost fifty times what its neighbours do, and would flatten them all.
  const needed = usual > 0 && tallest > 5 * usual ? 2 * usual : tallest
  const unit = 10 ** Math.floor(Math.log10(needed))
  return unit * ([1, 1.2, 1.6, 2, 3, 4, 5, 6, 8].find((factor) => factor * unit >= needed) ?? 10)
}

/**
 * One SVG path for each kind, so that 2,000 requests are no more elements than three. The chart is 100 high.
 * Each path reaches down to the axis, and the kinds below are painted over it, which leaves no seams.
 */
export function stacked(steps: TimelineStep[], sizeOf: (share: Share) => number) {
  const kinds = ROW_KINDS.filter((kind) => steps.some((step) => step.kinds[kind]))
  const heights = steps.map(() => 0)
  const layers = kinds.map((kind) => ({
    kind,
    tops: steps.map((step, at) => {
      const size = step.kinds[kind] ? sizeOf(step.kinds[kind]) : 0
      return size > 0 ? (heights[at] = (heights[at] ?? 0) + size) : 0
    }),
  }))
  const top = axisTop(heights)
  const width = steps.length > MAX_SPACED ? 1 : 0.8 * Math.min(steps.length / MIN_SLOTS, 1)
  const bar = (height: number, at: number) =>
    height > 0 ? `M${at + (1 - width) / 2} 100v${(-100 * (height / top)).toFixed(2)}h${width}V100z` : ''
  const paths = layers.map(({ kind, tops }): [RowKind, string] => [kind, tops.map(bar).join('')])
  return { kinds, top, paths: paths.toReversed(), cutOff: heights.filter((height) => height > top).length }
}

/** The first request of each turn. A subagent of an earlier turn may still call after it. */
export function turnStarts(steps: TimelineStep[]): { at: number; label: number }[] {
  const starts = new Map<number, number>()
  for (const [at, { turn }] of steps.entries()) if (turn !== null && !starts.has(turn)) starts.set(turn, at)
  return Array.from(starts, ([label, at]) => ({ at, label }))
}

/** Leaves out those that would be drawn on top of the one before. */
export function spacedOut<Item extends { at: number }>(items: Item[], gap: number): Item[] {
  let last = -Infinity
  return items.filter(({ at }) => {
    if (at - last < gap) return false
    last = at
    return true
  })
}

/** A compaction shows as the call that writes the summary, as the miss after it, or as both. It gets one mark. */
export function eventOf({ purpose, breakCause }: TimelineStep, before?: TimelineStep) {
  if (purpose === 'compaction') return 'compaction'
  if (breakCause === 'compaction') return before?.purpose === 'compaction' ? null : 'compaction'
  return breakCause && 'break'
}
