import { hash } from 'node:crypto'
import type { Part } from '../prompt/messages.ts'
import { type Encoding, type Outline, outlineOf } from '../prompt/outline.ts'
import { type ToolCounts, toolCountsOf } from '../prompt/tool-results.ts'
import type { Client, Clues } from './client.ts'
import { clientNamed } from './index.ts'

/** Where a conversation stands. Its digests stay in memory. */
export interface Progress {
  /** How many of the user's prompts it still holds. */
  prompts: number
  /** A digest of the last of them, if the model has not answered it yet. */
  openPrompt: string | null
  /** The results that have come since the model last spoke. */
  tools: ToolCounts
  /** The ids of their calls, and how many parts the turn has with them. A retry has the same. */
  resultIds: string
  turnLength: number
}

export interface BodyReading extends Progress {
  clues: Clues
}

export interface BodyToRead extends Encoding {
  body: Uint8Array
  /** The agent's name, or null for any other program. */
  agent: string | null
}

/** Null if the body does not hold the whole prompt. */
export function readBody(request: BodyToRead): BodyReading | null {
  const outline = outlineOf(request.body, request)
  const client = clientNamed(request.agent)
  if (!outline) return null
  const clues = client.inBody(outline)
  return { clues, ...progressOf(outline, client, clues) }
}

function progressOf({ messages }: Outline, { ownWords, summary }: Client, { isMidTurn }: Clues): Progress {
  let prompts = 0
  let openPrompt: string | null = null
  let turn: Part[] = []
  let newAt = 0
  for (const { role, parts } of messages) {
    const mayAsk = !(isMidTurn && parts[0]?.kind === 'result')
    let asked = ''
    for (const part of role === 'user' || role === 'model' ? parts : []) {
      turn.push(part)
      if (role === 'model' || (part.kind === 'text' && summary?.test(part.text))) {
        openPrompt = null
        newAt = turn.length
      } else if (mayAsk && isPrompt(part, parts, ownWords)) {
        openPrompt = asked += part.text
        turn = []
        newAt = 0
      }
    }
    if (asked !== '') prompts++
  }
  return {
    prompts,
    openPrompt: openPrompt && hash('sha1', openPrompt),
    tools: toolCountsOf(turn, newAt),
    resultIds: JSON.stringify(turn.slice(newAt).flatMap(({ call }) => call?.id ?? [])),
    turnLength: turn.length,
  }
}

/** A message of nothing but an image is a prompt too. */
function isPrompt({ kind, text }: Part, message: Part[], ownWords: RegExp): boolean {
  return kind === 'text' ? text !== '' && !ownWords.test(text) : kind === 'media' && message.length === 1
}
