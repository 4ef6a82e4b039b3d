import { LRUCache } from 'lru-cache'
import { isObject, type JsonObject, parseObject } from '../contract/json.ts'
import { roughTokens } from '../contract/rough-tokens.ts'
import type { Prompt } from '../protocols/reading.ts'

const MAX_BYTES = 16 * 1024 * 1024
const ENTRY_OVERHEAD_BYTES = 1024
/** One session holds several conversations at once: titles, parallel agents. */
const REQUESTS_PER_SCOPE = 8
/** DeepSeek drops an unused prefix after some hours. */
const LIFETIME_MS = 3_600_000

/** What stands before the messages in the provider's prompt, or decides which cache is used. */
const PREFIX_MEMBERS = [
  'model',
  'system',
  'instructions',
  'tools',
  'thinking',
  'reasoning',
  'reasoning_effort',
  'output_config',
  'response_format',
  'user',
  'user_id',
]

const ENCODED = /^(data:[\w/+.-]+;base64,|(?=.{0,255}[A-Z])[\w+/=-]{256})/

interface Earlier {
  chunks: Buffer[]
  bytes: number
  promptTokens: number
}

/** Recent request bodies, in memory only. They are parsed only when a reply ends without its usage. */
export class Conversations {
  readonly #recent = new LRUCache<string, Earlier[]>({
    maxSize: MAX_BYTES,
    ttl: LIFETIME_MS,
    ttlResolution: 0,
    sizeCalculation: sizeOf,
  })

  remember(scope: string, request: Earlier): void {
    const requests = [request, ...(this.#recent.get(scope) ?? [])].slice(0, REQUESTS_PER_SCOPE)
    while (requests.length > 1 && sizeOf(requests) > MAX_BYTES / 2) requests.pop()
    this.#recent.set(scope, requests)
  }

  /** The prompt of a request that continues an earlier one: that one was cached, and the rest is new. */
  estimate(scope: string, chunks: Buffer[]): Prompt | null {
    const earlier = this.#recent.get(scope)
    const body = earlier && parse(chunks)
    if (!earlier || !body) return null
    for (const { chunks: earlierChunks, promptTokens } of earlier) {
      const added = addedMessages(parse(earlierChunks), body)
      if (added) return { input: Math.round(textTokens(added)), cacheRead: promptTokens, cacheWrite: 0 }
    }
    return null
  }
}

function sizeOf(requests: Earlier[]): number {
  return requests.reduce((sum, { bytes }) => sum + bytes + ENTRY_OVERHEAD_BYTES, 0)
}

function parse(chunks: Buffer[]): JsonObject | null {
  return parseObject(Buffer.concat(chunks).toString())
}

function messagesOf(body: JsonObject): unknown[] {
  return [body.messages ?? body.input ?? body.prompt ?? []].flat()
}

/** Clients move their `cache_control` marks from turn to turn, and the provider ignores them. */
function promptText(value: unknown): string {
  return JSON.stringify(value, (key, member: unknown) => (key === 'cache_control' ? undefined : member))
}

function addedMessages(earlier: JsonObject | null, later: JsonObject): unknown[] | null {
  if (!earlier) return null
  const before = messagesOf(earlier)
  const after = messagesOf(later)
  const continues =
    before.length > 0 &&
    before.every((message, index) => promptText(message) === promptText(after[index])) &&
    PREFIX_MEMBERS.every((member) => promptText(earlier[member]) === promptText(later[member]))
  return continues ? after.slice(before.length) : null
}

/** Encoded images and signatures are left out: their length says nothing about tokens. */
function textTokens(value: unknown): number {
  if (typeof value === 'string') return ENCODED.test(value) ? 0 : roughTokens(value)
  const parts: unknown[] = Array.isArray(value) ? value : isObject(value) ? Object.values(value) : []
  return parts.reduce((sum: number, part) => sum + textTokens(part), 0)
}
