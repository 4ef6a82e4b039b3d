import { msg } from '../../contract/messages/index.ts'
import { LARGE_RESULT_TOKENS } from '../../contract/part-kinds.ts'
import { serverOf } from '../../contract/tool-servers.ts'
import { AGENTS } from '../../wire/clients/index.ts'
import {
  amountsOfAll,
  figure,
  type Finding,
  MIN_REQUESTS,
  type OfClient,
  requestsOfAll,
  stepFor,
  tokensOfAll,
} from './finding.ts'

/** Of a client's own tools, most rest on any one day. So only those are named that are worth a line of settings. */
const MAX_NAMED = 8
/** No coding agent can do without these, even if one piece of work did. Without its tool search, it sends all its tools. */
const ESSENTIAL =
  /^(bash|pwsh|shell|exec_command|write_stdin|read|write|edit|apply_patch|grep|glob|tool_?search|DeferredToolPlaceholder)$/i

/** One finding for each MCP server of which no tool was called, and one for the dearest of the other unused tools. */
export function unusedTools({ client, lines, parts }: OfClient): Finding[] {
  const withTools = lines.filter((line) => line.parts.some(({ kind }) => kind === 'tool_definition'))
  const requests = requestsOfAll(withTools)
  const used = new Set(
    parts.flatMap(({ kind, name }) => (kind === 'tool_call' || kind === 'tool_result' ? name : [])),
  )
  if (requests < MIN_REQUESTS) return []
  const usedServers = new Set(Array.from(used, (name) => serverOf(name, client)))
  const isAgent = AGENTS.some(({ name }) => name === client)
  const idle = parts.filter(
    ({ kind, name }) =>
      kind === 'tool_definition' && name !== null && !used.has(name) && !(isAgent && ESSENTIAL.test(name)),
  )
  const byServer = Map.groupBy(idle, ({ name }) =>
    usedServers.has(serverOf(name, client)) ? null : serverOf(name, client),
  )
  return Array.from(byServer, ([server, those]) => {
    const byTool = [...Map.groupBy(those, ({ name }) => name ?? '')].toSorted(
      ([, a], [, b]) => tokensOfAll(b) - tokensOfAll(a),
    )
    const meant = server === null ? byTool.slice(0, MAX_NAMED) : byTool
    const definitions = meant.flatMap(([, own]) => own)
    const tools = meant
      .slice(0, MAX_NAMED)
      .map(([name]) => name)
      .join(', ')
    const text = msg('unused_tools', {
      what:
        server === null
          ? msg('these_tools', { tools })
          : msg('tools_of_server', { server, count: meant.length }),
      tokens: figure(tokensOfAll(definitions) / requests),
      requests: figure(requests),
      step: server === null ? stepFor('tools', client, { tools }) : stepFor('server', client, { server }),
    })
    Object.assign(text.params, { client, server: server ?? '', tools })
    return { text, saving: amountsOfAll(definitions), basis: 'measured' }
  })
}

/** What each tool's results cost beyond their first tokens, and what those cost that the prompt held already. */
export function costlyResults({ client, parts }: OfClient): Finding[] {
  const marked = parts.filter(({ name, mark }) => name !== null && (mark === 'excess' || mark === 'repeat'))
  return Array.from(Map.groupBy(marked, ({ name, mark }) => `${mark} ${name}`).values(), (those): Finding => {
    const [{ name, mark } = {}] = those
    const evidence = {
      tool: name ?? '',
      tokens: figure(tokensOfAll(those.filter(({ billedAs }) => billedAs !== 'cacheRead'))),
      carried: figure(tokensOfAll(those.filter(({ billedAs }) => billedAs === 'cacheRead'))),
    }
    const saving = amountsOfAll(those)
    if (mark === 'repeat')
      return {
        text: msg('repeated_results', { ...evidence, step: stepFor('repeats', client) }),
        saving,
        basis: 'measured',
      }
    const limit = figure(LARGE_RESULT_TOKENS)
    return {
      text: msg('large_results', { ...evidence, limit, step: stepFor('results', client) }),
      saving,
      basis: 'projected',
    }
  })
}
