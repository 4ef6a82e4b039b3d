import { parseObject } from '../../proxy/base/json.ts'
import type { Activity } from '../../proxy/contract/feed.ts'
import type { Turn } from '../../proxy/contract/notes.ts'
import { roughTokens } from '../../proxy/contract/rough-tokens.ts'
import { isCorrection } from './corrections.ts'
import type { SessionEvent, StreamChunk } from './dsh.ts'
import { textIn } from './excerpt.ts'

const PREVIEW_LENGTH = 80
/** A speed over less time than this is noise. */
const MIN_SPEED_MS = 500

/** Follows one turn of one session: what it is doing now, and the counts for its note. */
export class RunningTurn {
  readonly note: Turn
  readonly #tools = new Map<string, { name: string; preview: string; sinceMs: number }>()
  /** The tool call that each open question is about. */
  readonly #approvals = new Map<string, string>()
  #wasAsked = false
  #lastEventMs = 0
  #retry: Extract<Activity, { kind: 'retry' }> | null = null
  #model: 'waiting' | 'queued' | 'thinking' | 'writing' = 'waiting'
  #output: { firstMs: number; lastMs: number; tokens: number } | null = null

  constructor(session: string, turn: number, startedAtMs: number) {
    this.note = {
      kind: 'turn',
      session,
      turn,
      startedAtMs,
      endedAtMs: null,
      toolMs: 0,
      toolCalls: 0,
      toolErrors: 0,
      repeats: 0,
      retries: 0,
      corrects: false,
    }
  }

  get activity(): Activity {
    if (this.#approvals.size > 0) return { kind: 'approval' }
    if (this.#retry) return this.#retry
    const [tool] = this.#tools.values()
    if (tool) return { kind: 'tool', ...tool, more: this.#tools.size - 1 }
    if (this.#model === 'waiting' || this.#model === 'queued') return { kind: this.#model }
    const { firstMs = 0, lastMs = 0, tokens = 0 } = this.#output ?? {}
    return {
      kind: this.#model,
      tps: lastMs - firstMs < MIN_SPEED_MS ? null : (tokens * 1000) / (lastMs - firstMs),
    }
  }

  observe({ type, time, data }: SessionEvent): void {
    // Waiting for the user is no tool time.
    if (this.#tools.size > 0 && this.#approvals.size === 0)
      this.note.toolMs += Math.max(time - this.#lastEventMs, 0)
    this.#lastEventMs = time
    if (type === 'tool/call') this.#startTool(data.callId ?? '', data.name ?? '', data.arguments ?? '', time)
    else if (type === 'tool/result') this.#tools.delete(data.message?.toolCallId ?? '')
    else if (type === 'user/message' && data.source?.kind === 'user') this.#hear(textIn(data.content))
    else if (type === 'approval/asked') this.#approvals.set(data.id ?? '', data.callId ?? '')
    else if (type === 'approval/decided') this.#endApproval(data.id ?? '', time)
    else if (type === 'step/start') this.#retry = null
    else if (type === 'llm/retry') {
      this.note.retries++
      this.#retry = {
        kind: 'retry',
        attempt: data.retry ?? 1,
        code: data.failure?.code ?? '',
        status: data.failure?.status ?? null,
      }
    } else if (type === 'turn/end') {
      this.note.endedAtMs = time
    }
  }

  /** Call it when a model call begins and when it ends. */
  resetModel(): void {
    this.#model = 'waiting'
    this.#output = null
  }

  queued(): void {
    if (this.#model === 'waiting') this.#model = 'queued'
  }

  chunk({ type, text, argumentsDelta }: StreamChunk, nowMs: number): void {
    const content = text ?? argumentsDelta
    if (!type.endsWith('-delta') || !content) return
    this.#retry = null
    this.#model = type === 'reasoning-delta' ? 'thinking' : 'writing'
    if (this.#output) this.#output.tokens += Math.max(roughTokens(content), 1)
    this.#output ??= { firstMs: nowMs, lastMs: nowMs, tokens: 0 }
    this.#output.lastMs = nowMs
  }

  #startTool(callId: string, name: string, args: string, time: number): void {
    this.#tools.set(callId, { name, preview: previewOf(args), sinceMs: time })
    this.note.toolCalls++
  }

  /** Only the message that starts a turn can be about the one before. */
  #hear(text: string): void {
    if (!this.#wasAsked) this.note.corrects = isCorrection(text)
    this.#wasAsked = true
  }

  #endApproval(id: string, time: number): void {
    const tool = this.#tools.get(this.#approvals.get(id) ?? '')
    if (tool) tool.sinceMs = time
    this.#approvals.delete(id)
  }
}

/** The first text among a tool's arguments, on one line. */
function previewOf(args: string): string {
  const text =
    Object.values(parseObject(args) ?? {})
      .flat()
      .find((value) => typeof value === 'string') ?? ''
  return text.slice(0, PREVIEW_LENGTH).replace(/\s+/g, ' ').toWellFormed()
}
