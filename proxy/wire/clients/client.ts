import type { Outline } from '../prompt/outline.ts'

/** What a request says of itself. A field that it does not tell is left out, or null. */
export interface Clues {
  session?: string | null
  parent?: string | null
  project?: string | null
  purpose?: string | null
  turn?: number | null
  /** The same for all calls of one turn, and for no other. */
  turnId?: string | null
  /** The agent says that this request goes on with a turn, so a text among its tools' results is no new prompt. */
  isMidTurn?: boolean
  /** A search that names no session: its query. It belongs to the session whose model asked for that. */
  searchFor?: string | null
  /** The queries that the model has asked for last. */
  searches?: string[]
}

/** How one agent's requests are read. */
export interface Client {
  name: string
  userAgent: RegExp
  inHeaders(header: (name: string) => string | null): Clues
  /** It looks only where the agent itself writes, and never into a tool's result or a quoted file. */
  inBody(outline: Outline): Clues
  /** How the texts begin that the agent sends in the user's role, and that no user wrote. */
  ownWords: RegExp
  /** How the summary begins that stands for a compacted history, if that is sent in the user's role. */
  summary?: RegExp
}

/** The plain texts of some roles, in their order. */
export function textsOf({ asSent }: Outline, ...roles: Outline['asSent'][number]['role'][]): string[] {
  return asSent.flatMap(({ role, parts }) =>
    roles.includes(role) ? parts.flatMap(({ kind, text }) => (kind === 'text' ? text : [])) : [],
  )
}

/** What a pattern captures in the first text that it matches. */
export function firstCapture(texts: string[], pattern: RegExp): string | null {
  return pattern.exec(texts.find((text) => pattern.test(text)) ?? '')?.[1] ?? null
}

/** Whether the request ends with a text in the user's role that begins like this. */
export function endsByAsking({ asSent }: Outline, opening: string): boolean {
  const last = asSent.findLast(({ role }) => role === 'user' || role === 'model')
  return (
    last?.role === 'user' && last.parts.some(({ kind, text }) => kind === 'text' && text.startsWith(opening))
  )
}

/** The provider runs this tool itself, so it is the only one of a call that is made just to search. */
export function isSearch({ tools, body }: Outline): boolean {
  return tools.length === 1 && /"type":"web_search_\d+"/.test(JSON.stringify(body.tools))
}
