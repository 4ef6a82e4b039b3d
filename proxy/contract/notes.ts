import * as z from 'zod'

// What the DSH plugin knows and the wire cannot show. It holds no text.

const Count = z.int().min(0)

export const Turn = z.object({
  kind: z.literal('turn'),
  session: z.string(),
  turn: Count,
  startedAtMs: z.int(),
  endedAtMs: z.int().nullable(),
  /** Time in which at least one tool was running. */
  toolMs: Count,
  toolCalls: Count,
  /** These two are in stored turns whose records have no such counts. */
  toolErrors: Count.default(0),
  repeats: Count.default(0),
  retries: Count,
  /** The user's message says that the turn before went wrong. */
  corrects: z.boolean().default(false),
})
export type Turn = z.infer<typeof Turn>

/** A model call that left no record. */
export const Unmetered = z.object({
  kind: z.literal('unmetered'),
  id: z.string(),
  atMs: z.int(),
  session: z.string().nullable(),
  parent: z.string().nullable(),
  turn: Count.nullable(),
  upstream: z.string().nullable().default(null),
  project: z.string().nullable().default(null),
  /** Null if the call's labels were not kept, and so are unknown. */
  purpose: z.string().nullable().default(null),
})
export type Unmetered = z.infer<typeof Unmetered>

export const Note = z.discriminatedUnion('kind', [Turn, Unmetered])
export type Note = z.infer<typeof Note>
