import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { text } from 'node:stream/consumers'
import { setTimeout as delay } from 'node:timers/promises'
import { listenOn } from '../../api/listen.ts'
import { nameOf, parseObject } from '../../base/json.ts'
import { roughTokens } from '../../contract/rough-tokens.ts'
import { protocolOf } from '../../wire/protocols/endpoints.ts'
import { localUrl } from '../../wire/relay/addresses.ts'
import { chatFormat, messagesFormat } from './replies.ts'

const WORDS = 'This reply is simulated and no model wrote it. '.repeat(5).split(/(?<= )/)
const CACHE_BLOCK_TOKENS = 128

/** Answers Chat Completions and Messages at a plausible pace, and caches the last prompt of each model. */
export async function startSimulatedProvider(): Promise<{ url: string; close(): void }> {
  const lastPrompts = new Map<string, string>()

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const protocol = protocolOf(request.method ?? '', request.url ?? '')
    const format = protocol === 'chat' ? chatFormat : protocol === 'messages' ? messagesFormat : null
    const body = parseObject(await text(request))
    const model = nameOf(body?.model)
    const json = (status: number, reply: object) =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply))
    if (!format || !body || model === null) {
      return json(400, {
        error: {
          type: 'invalid_request_error',
          message: 'The simulated provider answers Chat Completions and Messages that name a model.',
        },
      })
    }
    const prompt = JSON.stringify(body.messages ?? []).slice(0, -1)
    const last = lastPrompts.get(model) ?? ''
    lastPrompts.set(model, prompt)
    const hit = prompt.startsWith(last)
      ? Math.floor(roughTokens(last) / CACHE_BLOCK_TOKENS) * CACHE_BLOCK_TOKENS
      : 0
    const counts = { hit, miss: Math.ceil(roughTokens(prompt)) - hit, output: WORDS.length }
    const slowness = model.includes('pro') ? 2 : 1
    if (body.stream !== true)
      return delay(300 * slowness).then(() => json(200, format.whole(model, WORDS.join(''), counts)))

    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(format.opening(model, counts))
    await delay((150 + counts.miss / 100) * slowness)
    for (const word of WORDS) {
      if (response.destroyed) return
      response.write(format.delta(model, word))
      await delay(8 * slowness)
    }
    response.end(format.closing(model, counts))
  }

  const server = createServer(
    (request, response) => void answer(request, response).catch(() => response.destroy()),
  )
  const address = await listenOn(server, { host: '127.0.0.1', port: 0 })
  return { url: localUrl(address), close: () => server.close().closeAllConnections() }
}
