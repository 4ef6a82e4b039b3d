import type { JsonObject } from '../../base/json.ts'

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] =
  Buffer.from('"\\,:{}[]')
const SPACE = new Set<number | undefined>(Buffer.from(' \t\r\n\uFEFF'))

interface Piece {
  bytes: Buffer
  value: unknown
}

/** The pieces of a body, by the member that they are of: its value, or each element if that is a list. */
export type Pieces = Map<string, Piece[]>

/**
 * Parses an object that is mostly the same as one before it, as each request of a conversation is. A piece with the
 * same bytes in the same place is not parsed again, and is the very same value, so what was worked out from it holds.
 * Null if it is no JSON object.
 */
export function parseGrown(
  bytes: Buffer,
  before: Pieces | undefined,
): { value: JsonObject; pieces: Pieces } | null {
  let at = 0
  const peek = () => {
    while (SPACE.has(bytes[at])) at++
    return bytes[at]
  }
  const take = (byte: number | undefined) => peek() === byte && ++at > 0
  const piece = (known?: Piece): Piece => {
    peek()
    const end = at + (known?.bytes.length ?? 0)
    // A number that has grown longer begins with the same bytes.
    if (
      known &&
      typeof known.value !== 'number' &&
      end <= bytes.length &&
      known.bytes.compare(bytes, at, end) === 0
    ) {
      at = end
      return known
    }
    const own = Buffer.from(bytes.subarray(at, (at = endOfValue(bytes, at))))
    return { bytes: own, value: JSON.parse(own.toString()) }
  }
  const each = (close: number | undefined, read: () => void) => {
    if (take(close)) return
    do read()
    while (take(COMMA))
    if (!take(close)) throw new SyntaxError('A list or an object does not end.')
  }

  const [members, pieces] = [new Map<string, unknown>(), new Map<string, Piece[]>()]
  try {
    if (!take(OPEN_BRACE)) return null
    each(CLOSE_BRACE, () => {
      const { value: key } = piece()
      if (typeof key !== 'string' || !take(COLON)) throw new SyntaxError('A member has no name.')
      const [known, own]: [Piece[] | undefined, Piece[]] = [before?.get(key), []]
      const isList = take(OPEN_BRACKET)
      if (isList) each(CLOSE_BRACKET, () => own.push(piece(known?.[own.length])))
      else own.push(piece(known?.[0]))
      pieces.set(key, own)
      members.set(key, isList ? own.map(({ value }) => value) : own[0]?.value)
    })
  } catch (error) {
    if (error instanceof SyntaxError) return null
    throw error
  }
  return peek() === undefined ? { value: Object.fromEntries(members), pieces } : null
}

/** It only finds the end. `JSON.parse` checks what lies before that. */
function endOfValue(bytes: Buffer, start: number): number {
  let depth = 0
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at]
    if (byte === QUOTE)
      for (at++; at < bytes.length && bytes[at] !== QUOTE;) at += bytes[at] === BACKSLASH ? 2 : 1
    else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) depth++
    else if (
      depth === 0 &&
      (byte === COMMA || byte === COLON || byte === CLOSE_BRACE || byte === CLOSE_BRACKET)
    )
      return at
    else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) depth--
  }
  return bytes.length
}
