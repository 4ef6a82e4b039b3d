// Apart from the schemas, so that the page loads no schema library.

/** What a prompt or a reply is made of. */
export const PART_KINDS = [
  'system',
  'tool_definition',
  'user',
  'assistant',
  'reasoning',
  'tool_call',
  'tool_result',
  'media',
  'template',
] as const
export type PartKind = (typeof PART_KINDS)[number]

/** `use` is a fee for each search or fetch, and `unknown` the tokens that could not be split. */
export const ROW_KINDS = [...PART_KINDS, 'use', 'unknown'] as const
export type RowKind = (typeof ROW_KINDS)[number]

export const BILLED_TOKEN_KINDS = ['input', 'cacheRead', 'cacheWrite', 'output'] as const
export type BilledAs = (typeof BILLED_TOKEN_KINDS)[number]

/** What a result has beyond this many tokens is marked as `excess`. */
export const LARGE_RESULT_TOKENS = 2500
