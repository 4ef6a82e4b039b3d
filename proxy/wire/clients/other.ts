import type { Client } from './client.ts'

const SESSION_HEADERS = [
  'thread-id',
  'session-id',
  'session_id',
  'x-opencode-session',
  'x-session-affinity',
  'x-session-id',
]

/** Any program. These headers are common to several, so they name none. */
export const other: Client = {
  name: '',
  userAgent: /^/,
  inHeaders: (header) => ({
    session: SESSION_HEADERS.reduce((found: string | null, name) => found ?? header(name), null),
    parent: header('x-parent-session-id'),
  }),
  inBody: () => ({}),
  ownWords: /^<system-reminder>/,
}

/** `curl/8.5.0` is `curl`. The official SDKs put their language first, as in `AsyncOpenAI/Python 3.77.0`. */
export function nameInUserAgent(userAgent: string): string | null {
  const [, product = '', language = ''] =
    /^(?:async(?=openai|anthropic))?([a-z][\w.-]*)(\/[a-z]{2,}(?= |$))?/.exec(userAgent.toLowerCase()) ?? []
  return product === 'mozilla' ? 'browser' : (product + language.replace('/', '-')).slice(0, 32) || null
}
