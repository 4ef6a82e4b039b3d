// A record's profile: which part of the request each billed token belongs to. It holds no text but tools' names.
import * as z from 'zod'
import { MAX_GIVEN_COUNT } from './limits.ts'
import { BILLED_TOKEN_KINDS, type BilledAs, PART_KINDS } from './part-kinds.ts'

/** What any provider takes as a tool's name. Other text in that place is no name, and is not kept. */
export const TOOL_NAME = /^[\w.:/@-]{1,128}$/
const MAX_ENTRIES = 2000

/**
 * Tokens that could have been saved: `excess` is the end of a large result, `repeat` a result that the prompt held
 * already, and `movable` text that the prompt before had too, but after something that has changed.
 */
const Mark = z.enum(['excess', 'repeat', 'movable'])
export type Mark = z.infer<typeof Mark>

/** The part's kind, its tool, how it was billed, and its tokens. */
export const ProfileEntry = z.tuple([
  z.enum(PART_KINDS),
  z.string().regex(TOOL_NAME).nullable(),
  z.enum(BILLED_TOKEN_KINDS),
  z.int().min(1).max(MAX_GIVEN_COUNT),
  Mark.optional(),
])
export type ProfileEntry = z.infer<typeof ProfileEntry>
export const ProfileEntries = z.array(ProfileEntry).max(MAX_ENTRIES)

/** Whether it splits no more tokens than the record has. What it leaves over is unknown. */
export function fits(entries: ProfileEntry[], tokens: Record<BilledAs, number | null>): boolean {
  const split = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 }
  for (const [, , billedAs, count] of entries) split[billedAs] += count
  return BILLED_TOKEN_KINDS.every((kind) => split[kind] <= (tokens[kind] ?? 0))
}

/** Without names or marks. */
export function kindsOnly(entries: ProfileEntry[]): ProfileEntry[] {
  const sums = new Map<string, ProfileEntry>()
  for (const [kind, , billedAs, tokens] of entries) {
    const sum = sums.get(kind + billedAs) ?? [kind, null, billedAs, 0]
    sum[3] += tokens
    sums.set(kind + billedAs, sum)
  }
  return [...sums.values()]
}
