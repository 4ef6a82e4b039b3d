import { codeIn, isObject, type JsonObject, nameOf } from '../../base/json.ts'
import type { Uses } from '../../contract/record.ts'
import { roughTokens } from '../../contract/rough-tokens.ts'
import { type OutputKind, OutputParts } from './output-parts.ts'

export interface Prompt {
  input: number
  cacheRead: number
  cacheWrite: number
}

/** What a reply has said so far. It holds no text. */
export class Reading {
  model: string | null = null
  finish: string | null = null
  error: string | null = null
  prompt: Prompt | null = null
  output: number | null = null
  reasoning: number | null = null
  uses: Uses = {}
  /** The output count is the provider's last word and no running figure. */
  outputIsFinal = false
  /** The provider has said that the answer is whole. */
  complete = false
  /** The protocol's last frame has come, after which clients hang up. */
  sawLastFrame = false
  /** Its reasoning came as a summary, and not token by token. */
  hasSummary = false
  keepAlives = 0
  deltas = 0
  roughOutput = 0
  roughReasoning = 0
  readonly parts = new OutputParts()

  noteModel(value: unknown): void {
    if (value !== this.model) this.model = nameOf(value) ?? this.model
  }

  /** Counts generated content, and says whether there was any. */
  noteDelta(text: unknown, kind: OutputKind = 'answer'): boolean {
    if (typeof text !== 'string' || text === '') return false
    const tokens = roughTokens(text)
    this.parts.add(text, kind)
    this.deltas++
    this.roughOutput += tokens
    if (kind === 'reasoning') this.roughReasoning += tokens
    return true
  }

  /** Takes the `error` member of a frame or body, and says whether it held one. */
  noteError(error: unknown): boolean {
    if (!error || (isObject(error) && !Object.values(error).some(Boolean))) return false
    this.error = (isObject(error) ? (codeIn(error.type) ?? codeIn(error.code)) : null) ?? 'provider_error'
    return true
  }
}

/** One wire format. */
export interface Reader {
  /** A frame of a streamed reply; `name` is its SSE event name. */
  frame(reading: Reading, frame: JsonObject, name: string | undefined): void
  /** A reply that is not streamed. */
  body(reading: Reading, body: JsonObject): void
}
