import { nameOf } from '../../base/json.ts'
import { weightOf } from './token-weight.ts'

/** The tags around a call and its arguments, which the model writes too. */
const CALL_WEIGHT = 24
const MAX_TOOLS = 64

export type OutputKind = 'reasoning' | 'answer' | 'call'

/** How a reply's output divides into reasoning, text and each tool's calls, by weight. */
export class OutputParts {
  reasoning = 0
  answer = 0
  readonly calls = new Map<string | null, number>()
  #tool: string | null = null

  /** Arguments belong to the call that began last. */
  add(text: unknown, kind: OutputKind): void {
    if (typeof text !== 'string') return
    if (kind === 'call') this.calls.set(this.#tool, (this.calls.get(this.#tool) ?? 0) + weightOf(text))
    else this[kind] += weightOf(text)
  }

  /** Does nothing without a name. */
  beginCall(name: unknown, namespace?: unknown): void {
    if (!name) return
    const tool = toolName(name, namespace)
    this.#tool = this.calls.has(tool) || this.calls.size < MAX_TOOLS ? tool : null
    this.calls.set(this.#tool, (this.calls.get(this.#tool) ?? 0) + CALL_WEIGHT)
  }
}

/** The name under which a tool is defined and called. */
export function toolName(name: unknown, namespace: unknown): string {
  return (namespace == null ? '' : `${nameOf(namespace)}::`) + (nameOf(name) ?? '?')
}
