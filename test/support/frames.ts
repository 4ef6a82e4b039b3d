// Replies in each wire format, written as DeepSeek's reference describes them.

export const U = { hit: 800_000, miss: 200_000, output: 100_000 }
export const SMALL = { hit: 900, miss: 100, output: 50 }

export const data = (frame) => `data: ${JSON.stringify(frame)}\n\n`
export const event = (type, frame = {}) => `event: ${type}\n${data({ type, ...frame })}`

export const chat = {
  path: '/v1/chat/completions',
  usage: ({ hit, miss, output, reasoning }) => ({
    prompt_tokens: hit + miss,
    completion_tokens: output,
    total_tokens: hit + miss + output,
    prompt_tokens_details: { cached_tokens: hit },
    ...(reasoning !== undefined && { completion_tokens_details: { reasoning_tokens: reasoning } }),
    prompt_cache_hit_tokens: hit,
    prompt_cache_miss_tokens: miss,
  }),
  chunk: (model, delta, finish = null, rest = {}) =>
    data({
      id: 'c1',
      object: 'chat.completion.chunk',
      created: 1,
      model,
      choices: [{ index: 0, delta, finish_reason: finish }],
      ...rest,
    }),
  open: (model) => chat.chunk(model, { role: 'assistant', content: '' }),
  text: (model, content) => chat.chunk(model, { content }),
  tool: (model, { name, input }) =>
    chat.chunk(model, {
      tool_calls: [{ index: 0, id: 'call_1', type: 'function', function: { name, arguments: '' } }],
    }) + chat.chunk(model, { tool_calls: [{ index: 0, function: { arguments: JSON.stringify(input) } }] }),
  close: (model, counts, { tool } = {}) =>
    `${chat.chunk(model, { content: '' }, tool ? 'tool_calls' : 'stop', { usage: chat.usage(counts) })}data: [DONE]\n\n`,
  body: (model, counts, { text = 'Hello', tool } = {}) => ({
    id: 'c1',
    object: 'chat.completion',
    model,
    choices: [
      {
        index: 0,
        finish_reason: tool ? 'tool_calls' : 'stop',
        message: {
          role: 'assistant',
          content: text,
          tool_calls: tool && [
            {
              id: 'call_1',
              type: 'function',
              function: { name: tool.name, arguments: JSON.stringify(tool.input) },
            },
          ],
        },
      },
    ],
    usage: chat.usage(counts),
  }),
}

export const messages = {
  path: '/anthropic/v1/messages',
  usage: ({ hit, miss, output }) => ({
    input_tokens: miss,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: hit,
    output_tokens: output,
  }),
  open: (model, counts) =>
    event('message_start', {
      message: { ...messages.body(model, { ...counts, output: 0 }), content: [], stop_reason: null },
    }) +
    event('content_block_start', { index: 0, content_block: { type: 'text', text: '' } }) +
    event('ping'),
  text: (_model, text) => event('content_block_delta', { index: 0, delta: { type: 'text_delta', text } }),
  tool: (_model, { id = 'call_1', name, input }) =>
    event('content_block_stop', { index: 0 }) +
    event('content_block_start', { index: 1, content_block: { type: 'tool_use', id, name, input: {} } }) +
    event('content_block_delta', {
      index: 1,
      delta: { type: 'input_json_delta', partial_json: JSON.stringify(input) },
    }),
  close: (_model, counts, { tool } = {}) =>
    event('content_block_stop', { index: tool ? 1 : 0 }) +
    event('message_delta', {
      delta: { stop_reason: tool ? 'tool_use' : 'end_turn', stop_sequence: null },
      usage: messages.usage(counts),
    }) +
    event('message_stop'),
  body: (model, counts, { text = 'Hello', tool } = {}) => ({
    id: 'm1',
    type: 'message',
    role: 'assistant',
    model,
    content: [{ type: 'text', text }, ...(tool ? [{ type: 'tool_use', id: 'call_1', ...tool }] : [])],
    stop_reason: tool ? 'tool_use' : 'end_turn',
    usage: messages.usage(counts),
  }),
}

const answerItem = (text) => ({
  type: 'message',
  id: 'i1',
  role: 'assistant',
  content: text === undefined ? [] : [{ type: 'output_text', text, annotations: [] }],
})
const callItem = (name, args) => ({
  type: 'function_call',
  id: 'i2',
  call_id: 'call_1',
  name,
  arguments: args,
})

export const responses = {
  path: '/v1/responses',
  usage: ({ hit, miss, output, reasoning }) => ({
    input_tokens: hit + miss,
    input_tokens_details: { cached_tokens: hit },
    output_tokens: output,
    ...(reasoning !== undefined && { output_tokens_details: { reasoning_tokens: reasoning } }),
    total_tokens: hit + miss + output,
  }),
  open: (model) =>
    event('response.created', {
      response: {
        id: 'r1',
        object: 'response',
        model,
        status: 'in_progress',
        output: [],
        error: null,
        usage: null,
      },
    }) +
    event('response.output_item.added', { output_index: 0, item: answerItem() }) +
    event('response.content_part.added', {
      item_id: 'i1',
      output_index: 0,
      content_index: 0,
      part: answerItem('').content[0],
    }),
  text: (_model, delta) =>
    event('response.output_text.delta', { item_id: 'i1', output_index: 0, content_index: 0, delta }),
  tool: (_model, { name, input }) =>
    event('response.output_item.added', { output_index: 1, item: callItem(name, '') }) +
    event('response.function_call_arguments.delta', {
      item_id: 'i2',
      output_index: 1,
      delta: JSON.stringify(input),
    }),
  close: (model, counts, content) =>
    event('response.completed', { response: responses.body(model, counts, content) }),
  body: (model, counts, { text = 'Hello', tool } = {}) => ({
    id: 'r1',
    object: 'response',
    model,
    status: 'completed',
    error: null,
    output: [answerItem(text), ...(tool ? [callItem(tool.name, JSON.stringify(tool.input))] : [])],
    usage: responses.usage(counts),
  }),
}

export const FORMATS = { chat, messages, responses }

export function wholeStream(format, model, counts, content = {}) {
  const { text = 'Hello', tool } = content
  return (
    format.open(model, counts) +
    format.text(model, text) +
    (tool ? format.tool(model, tool) : '') +
    format.close(model, counts, content)
  )
}
