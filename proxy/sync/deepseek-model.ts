import { createParser } from 'eventsource-parser'
import { ApiError } from '../base/errors.ts'
import { codeIn, listOf, objectOf, parseObject } from '../base/json.ts'
import { keyVariableOf } from '../contract/config.ts'
import { msg } from '../contract/messages/index.ts'
import { type Model, modelFailure } from '../contract/model.ts'
import { DEEPSEEK, DEEPSEEK_ORIGIN } from '../contract/plugin.ts'
import type { SyncParts } from './parts.ts'

const MODEL = 'deepseek-flash'

/** Flash without thinking, under the key in the environment. */
export function deepSeekModel({ live, outbound, env }: SyncParts, ownUrl?: Promise<URL>): Model {
  return async function* ({ purpose, task, system, user, maxTokens }, signal) {
    const { config, upstreams } = live.current
    const name = keyVariableOf(config, DEEPSEEK) ?? ''
    const key = env[name]?.trim()
    if (!key) throw new ApiError(503, 'no_key', msg('model_no_key', { name }))
    const url = (await ownUrl) ?? upstreams.get(DEEPSEEK) ?? new URL(DEEPSEEK_ORIGIN)
    const { statusCode, body } = await outbound.dispatcherFor(url).request({
      origin: url.origin,
      path: '/v1/chat/completions',
      method: 'POST',
      signal,
      headers: {
        authorization: `Bearer ${key}`,
        'content-type': 'application/json',
        'x-wiremeter-purpose': purpose,
        ...(task && { 'x-wiremeter-session': encodeURIComponent(task.session.toWellFormed()) }),
      },
      body: JSON.stringify({
        model: MODEL,
        stream: true,
        stream_options: { include_usage: true },
        max_tokens: maxTokens,
        thinking: { type: 'disabled' },
        messages: [
          { role: 'system', content: system },
          { role: 'user', content: user },
        ],
      }),
    })
    if (statusCode !== 200) throw await body.dump().then(() => modelFailure(statusCode))

    const frames: string[] = []
    const parser = createParser({ onEvent: ({ data }) => frames.push(data) })
    let isWhole = false
    for await (const chunk of body.setEncoding('utf8') as AsyncIterable<string>) {
      parser.feed(chunk)
      for (const data of frames.splice(0)) {
        const frame = objectOf(parseObject(data))
        if (frame.error) throw modelFailure(codeIn(objectOf(frame.error).type) ?? 'error')
        const { delta, finish_reason: finish } = objectOf(listOf(frame.choices)[0])
        const { content } = objectOf(delta)
        if (typeof content === 'string' && content !== '') yield content
        isWhole ||= Boolean(finish) || data === '[DONE]'
      }
    }
    if (!isWhole) throw new ApiError(502, 'model_failed', msg('model_cut'))
  }
}
