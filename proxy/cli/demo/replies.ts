export interface Counts {
  hit: number
  miss: number
  output: number
}

/** What the simulated model writes. Chat Completions get only the text. */
export interface Reply {
  reasoning?: string
  text?: string
  call?: { name: string; input: object }
}

/** One wire format, as the simulated provider writes it. */
export interface ReplyFormat {
  opening(model: string, counts: Counts): string
  /** One for each word. */
  deltas(model: string, reply: Reply): string[]
  closing(model: string, reply: Reply, counts: Counts): string
  whole(model: string, reply: Reply, counts: Counts): object
}

const wordsOf = (text = '') => text.split(/(?<= )/)
const data = (frame: object) => `data: ${JSON.stringify(frame)}\n\n`
const event = (type: string, frame: object = {}) => `event: ${type}\n${data({ type, ...frame })}`

const chatUsage = ({ hit, miss, output }: Counts) => ({
  prompt_tokens: hit + miss,
  completion_tokens: output,
  total_tokens: hit + miss + output,
  prompt_cache_hit_tokens: hit,
  prompt_cache_miss_tokens: miss,
})
const chunk = (model: string, choice: object, rest = {}) =>
  data({
    id: 'simulated',
    object: 'chat.completion.chunk',
    model,
    choices: [{ index: 0, delta: {}, finish_reason: null, ...choice }],
    ...rest,
  })

export const chatFormat: ReplyFormat = {
  opening: (model) => chunk(model, { delta: { role: 'assistant', content: '' } }),
  deltas: (model, { text }) => wordsOf(text).map((content) => chunk(model, { delta: { content } })),
  closing: (model, _reply, counts) =>
    `${chunk(model, { finish_reason: 'stop' }, { usage: chatUsage(counts) })}data: [DONE]\n\n`,
  whole: (model, { text: content }, counts) => ({
    id: 'simulated',
    object: 'chat.completion',
    model,
    choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason: 'stop' }],
    usage: chatUsage(counts),
  }),
}

const messagesUsage = ({ hit, miss, output }: Counts) => ({
  input_tokens: miss,
  cache_read_input_tokens: hit,
  output_tokens: output,
})
const message = (model: string, counts: Counts) => ({
  id: 'simulated',
  type: 'message',
  role: 'assistant',
  model,
  content: [],
  usage: messagesUsage(counts),
})

/** A reply as the content of a message. */
export function blocksOf({ reasoning, text, call }: Reply, id = 'simulated'): object[] {
  return [
    ...(reasoning ? [{ type: 'thinking', thinking: reasoning }] : []),
    ...(text ? [{ type: 'text', text }] : []),
    ...(call ? [{ type: 'tool_use', id, ...call }] : []),
  ]
}

function blockEvents({ reasoning, text, call }: Reply): string[] {
  const blocks: [empty: object, deltas: object[]][] = []
  if (reasoning)
    blocks.push([
      { type: 'thinking', thinking: '' },
      wordsOf(reasoning).map((thinking) => ({ type: 'thinking_delta', thinking })),
    ])
  if (text)
    blocks.push([
      { type: 'text', text: '' },
      wordsOf(text).map((word) => ({ type: 'text_delta', text: word })),
    ])
  if (call)
    blocks.push([
      { type: 'tool_use', id: 'simulated', name: call.name, input: {} },
      wordsOf(JSON.stringify(call.input)).map((json) => ({ type: 'input_json_delta', partial_json: json })),
    ])
  return blocks.flatMap(([empty, deltas], index) => [
    event('content_block_start', { index, content_block: empty }),
    ...deltas.map((delta) => event('content_block_delta', { index, delta })),
    event('content_block_stop', { index }),
  ])
}

const stopOf = ({ call }: Reply) => ({ stop_reason: call ? 'tool_use' : 'end_turn' })

export const messagesFormat: ReplyFormat = {
  opening: (model, counts) => event('message_start', { message: message(model, { ...counts, output: 0 }) }),
  deltas: (_model, reply) => blockEvents(reply),
  closing: (_model, reply, counts) =>
    event('message_delta', { delta: stopOf(reply), usage: messagesUsage(counts) }) + event('message_stop'),
  whole: (model, reply, counts) => ({
    ...message(model, counts),
    content: blocksOf(reply),
    ...stopOf(reply),
  }),
}
