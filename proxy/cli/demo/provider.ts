import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { text } from 'node:stream/consumers'
import { setTimeout as delay } from 'node:timers/promises'
import { listenOn } from '../../api/listen.ts'
import { nameOf, parseObject } from '../../base/json.ts'
import { outlineIn } from '../../wire/prompt/outline.ts'
import { protocolOf } from '../../wire/protocols/endpoints.ts'
import { localUrl } from '../../wire/relay/addresses.ts'
import { tokenCounter } from './counts.ts'
import { chatFormat, messagesFormat, type Reply } from './replies.ts'

const USUAL_REPLY: Reply = { text: 'This reply is simulated and no model wrote it. '.repeat(3) }
const MS_PER_TOKEN = 4

interface SimulatedProvider {
  url: string
  /** Replaces the usual reply, for one call. */
  replyNext: (reply: Reply) => void
  close(): void
}

/** Answers Chat Completions and Messages at a plausible pace. */
export async function startSimulatedProvider(): Promise<SimulatedProvider> {
  const countsOf = tokenCounter()
  const nextReplies: Reply[] = []

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const protocol = protocolOf(request.method ?? '', request.url ?? '')
    const format = protocol === 'chat' ? chatFormat : protocol === 'messages' ? messagesFormat : null
    const body = parseObject(await text(request))
    const model = nameOf(body?.model)
    const outline = protocol && outlineIn(body, { protocol, model })
    const json = (status: number, value: object) =>
      void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value))
    if (!format || !outline || model === null) {
      return json(400, {
        error: {
          type: 'invalid_request_error',
          message: 'The simulated provider answers Chat Completions and Messages that name a model.',
        },
      })
    }
    const reply = nextReplies.shift() ?? USUAL_REPLY
    const counts = countsOf(model, outline, reply)
    const slowness = model.includes('pro') ? 2 : 1
    if (outline.body.stream !== true)
      return delay(300 * slowness).then(() => json(200, format.whole(model, reply, counts)))

    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(format.opening(model, counts))
    await delay((100 + counts.miss / 100) * slowness)
    const deltas = format.deltas(model, reply)
    for (const delta of deltas) {
      if (response.destroyed) return
      response.write(delta)
      await delay((MS_PER_TOKEN * slowness * counts.output) / deltas.length)
    }
    response.end(format.closing(model, reply, counts))
  }

  const server = createServer(
    (request, response) => void answer(request, response).catch(() => response.destroy()),
  )
  const address = await listenOn(server, { host: '127.0.0.1', port: 0 })
  return {
    url: localUrl(address),
    replyNext: (reply) => void nextReplies.push(reply),
    close: () => server.close().closeAllConnections(),
  }
}
