// What the simulated provider bills: the proxy's own estimate of each part, and a cache of prefixes.
import type { Outline } from '../../wire/prompt/outline.ts'
import { type Segment, segmentsOf } from '../../wire/prompt/segments.ts'
import { weightOf } from '../../wire/protocols/token-weight.ts'
import type { Counts, Reply } from './replies.ts'

const CACHE_BLOCK_TOKENS = 128
const KEPT_PROMPTS = 20
/** The tags around a tool call. */
const CALL_TOKENS = 35

const tokensOf = (segments: Segment[]) => Math.round(segments.reduce((sum, { weight }) => sum + weight, 0))

function sharedTokens(prompt: Segment[], earlier: Segment[]): number {
  const differsAt = prompt.findIndex(({ digest }, at) => digest !== earlier[at]?.digest)
  return tokensOf(differsAt < 0 ? prompt : prompt.slice(0, differsAt))
}

export function tokenCounter(): (model: string, outline: Outline, reply: Reply) => Counts {
  let kept: { model: string; prompt: Segment[] }[] = []
  return (model, outline, { reasoning = '', text = '', call }) => {
    const prompt = segmentsOf(outline, [])
    const shared = kept.map((earlier) => (earlier.model === model ? sharedTokens(prompt, earlier.prompt) : 0))
    kept = [{ model, prompt }, ...kept].slice(0, KEPT_PROMPTS)
    const hit = Math.floor(Math.max(0, ...shared) / CACHE_BLOCK_TOKENS) * CACHE_BLOCK_TOKENS
    const called = call ? CALL_TOKENS + weightOf(JSON.stringify(call.input)) : 0
    return { hit, miss: tokensOf(prompt) - hit, output: Math.ceil(weightOf(reasoning + text) + called) }
  }
}
