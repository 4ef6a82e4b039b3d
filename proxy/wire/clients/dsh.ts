import { countOf, listOf, nameOf, objectOf, parseObject } from '../../base/json.ts'
import { type Client, firstCapture, isSearch, textsOf } from './client.ts'

const FOLDER = /^Current runtime context\.[^]*?\nCurrent working directory: (".+")/
const QUERY = /^Perform a web search for the query: ([^]*)/

export const dsh: Client = {
  name: 'dsh',
  userAgent: /^deepseek-harness\//,

  inHeaders: (header) => ({
    session: header('x-deepseek-harness-session-id'),
    purpose: header('x-deepseek-harness-compact') === '1' ? 'compaction' : null,
  }),

  inBody(outline) {
    const asked = textsOf(outline, 'user')
    if (isSearch(outline)) return { purpose: 'search', searchFor: firstCapture(asked, QUERY)?.trim() }
    // The log has the session's header, and its events since the last call. A profile can switch it off.
    const log = objectOf(outline.body.dsh_session_log)
    const { cwd, origin, parentSession } = objectOf(log.session)
    const events = listOf(log.events).map(objectOf)
    const turns = events.flatMap(({ data }) => countOf(objectOf(data).turn) ?? [])
    const calls = outline.messages.findLast(({ role }) => role === 'model')?.parts ?? []
    return {
      project: nameOf(cwd ?? parseObject(`{"cwd":${firstCapture(asked, FOLDER)}}`)?.cwd),
      // A fork has a parent too, and is a session of its own.
      parent: origin === 'subagent' ? nameOf(parentSession) : null,
      turn: turns.at(-1),
      isMidTurn: turns.length > 0 && !events.some(({ type }) => type === 'turn/start'),
      purpose: outline.system.startsWith('Create a concise title') ? 'title' : null,
      searches: calls
        .flatMap(({ call }) => (call?.name === 'web_search' ? listOf(objectOf(call.input).queries) : []))
        .map((query) => String(query).trim()),
    }
  },

  ownWords: /^(<system-reminder>|Current runtime context\.)/,
}
