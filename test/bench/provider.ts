// Answers as the headers ask: x-frames deltas x-gap-ms apart, x-mib of reply at full speed, or one JSON body.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { setTimeout as delay } from 'node:timers/promises'
import { messages, SMALL } from '../support/frames.ts'

const MODEL = 'deepseek-flash'
const body = JSON.stringify(messages.body(MODEL, SMALL))
const frame = messages.text(MODEL, 'word ')
const mebibyte = Buffer.from(frame.repeat(Math.ceil(2 ** 20 / frame.length)))

async function answer({ headers }, response) {
  if (!headers['x-frames'] && !headers['x-mib'])
    return response.writeHead(200, { 'content-type': 'application/json' }).end(body)
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(messages.open(MODEL, SMALL))
  for (let sent = 0; sent < Number(headers['x-frames']) && !response.destroyed; sent++) {
    response.write(frame)
    await delay(Number(headers['x-gap-ms']))
  }
  for (let sent = 0; sent < Number(headers['x-mib']); sent++)
    if (!response.write(mebibyte)) await once(response, 'drain')
  response.end(messages.close(MODEL, SMALL))
}

const server = createServer((request, response) =>
  request.resume().on('end', () => void answer(request, response)),
)
server.keepAliveTimeout = 60_000
server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }, () =>
  console.log(`listening on http://127.0.0.1:${server.address().port}`),
)
