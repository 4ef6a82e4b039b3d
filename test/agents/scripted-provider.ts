import { chat, event, FORMATS, messages, responses } from '../support/frames.ts'
import { formatOf, sendJson, SSE, startProvider } from '../support/provider.ts'

export const SUBAGENT_TASK = 'Count the carts for me.'
const HIT = 1280
const SUMMARY =
  '<analysis>Work was done.</analysis>\n<summary>The user asked for work on carts, and it was done.</summary>'

const FOUND = {
  type: 'web_search_tool_result',
  tool_use_id: 's',
  content: [{ type: 'web_search_result', url: 'https://example.com/', title: 'Example' }],
}

/** What the provider takes a call for, by what it asks. */
function kindOf(body) {
  const items = body.messages ?? body.input
  if (!body.stream) return 'search'
  const asked = JSON.stringify([body.system, items[0], items.findLast(({ role }) => role === 'user')])
  if (/TEXT ONLY|CHECKPOINT COMPACTION|summarization agent|compaction engine/.test(asked)) return 'compaction'
  if (!body.tools?.length) return 'title'
  const firstAnswer = items.findIndex(({ role, type }) => role === 'assistant' || type === 'function_call')
  const opening = JSON.stringify(firstAnswer < 0 ? items : items.slice(0, firstAnswer))
  return opening.includes(SUBAGENT_TASK) ? 'subagent' : 'main'
}

function streamOf(format, model, counts, { text, tool }, id) {
  // Claude Code joins the answers that have one id.
  const opening = format.open(model, counts).replace('"m1"', `"m_${id}"`) + format.text(model, text)
  if (format === messages)
    return (
      opening + (tool ? messages.tool(model, { id, ...tool }) : '') + messages.close(model, counts, { tool })
    )
  if (format === chat)
    return (opening + (tool ? chat.tool(model, tool) : '') + chat.close(model, counts, { tool })).replace(
      'call_1',
      id,
    )
  // Codex takes each item from its own closing event.
  const response = responses.body(model, counts, { text, tool })
  response.output[0].id = `msg_${id}`
  if (tool) Object.assign(response.output[1], { id: `fc_${id}`, call_id: id, namespace: tool.namespace })
  const items = response.output.map((item, index) =>
    event('response.output_item.done', { output_index: index, item }),
  )
  return (
    opening.replaceAll('"i1"', `"msg_${id}"`) + items.join('') + event('response.completed', { response })
  )
}

/**
 * Plays DeepSeek for any agent, and keeps a list of what it was asked. `play` sets the steps that the agent and its
 * subagent take next, and labels for the list. A step is a tool call, or a function that makes one from the request.
 * `countsOf` gives a prompt's true counts; without it they are made up.
 */
export async function scriptedProvider(countsOf) {
  let scene = { main: [], subagent: [], labels: {} }
  const billed = []
  const provider = await startProvider(async ({ response, json, url }) => {
    if (!(json?.messages ?? json?.input)) return sendJson(response, {}, 404)
    const kind = kindOf(json)
    const step = scene[kind]?.shift()
    const { promptTokens = kind === 'compaction' ? 9000 : 2000, ...tool } =
      (typeof step === 'function' ? step(json) : step) ?? {}
    const format = formatOf(url)
    const protocol = Object.keys(FORMATS).find((name) => FORMATS[name] === format)
    const prompt = countsOf ? await countsOf(protocol, json) : { hit: HIT, miss: promptTokens - HIT }
    // The output count differs for every call, and so names it.
    const counts = { ...prompt, output: 100 + billed.length }
    billed.push({ kind, ...scene.labels, protocol, counts, json })
    if (!json.stream) return sendJson(response, { ...format.body(json.model, counts), content: [FOUND] })
    const content = { text: kind === 'compaction' ? SUMMARY : 'Done.', tool: tool.name && tool }
    return response
      .writeHead(200, SSE)
      .end(streamOf(format, json.model, counts, content, `call_${billed.length}`))
  })
  return Object.assign(provider, { billed, play: (next) => (scene = { main: [], subagent: [], ...next }) })
}
