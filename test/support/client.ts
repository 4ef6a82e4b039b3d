import { once } from 'node:events'
import { request } from 'node:http'

/** Starts a request with Node's own client, which changes no byte. */
export function open(base, path, { method = 'POST', headers = {}, body, end = true } = {}) {
  const outgoing = request(base, { path, method, headers, agent: false, maxHeaderSize: 1 << 20 })
  outgoing.on('error', () => {})
  const response = once(outgoing, 'response').then(([incoming]) => incoming.on('error', () => {}))
  response.catch(() => {})
  if (end) outgoing.end(typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body)
  return { outgoing, response }
}

/** Reads a reply to its end. `complete` is false if it was cut. */
export async function read(incoming) {
  const chunks = []
  await new Promise((resolve) => incoming.on('data', (chunk) => chunks.push(chunk)).on('close', resolve))
  const body = Buffer.concat(chunks)
  const { statusCode: status, statusMessage, headers, rawHeaders, trailers, complete } = incoming
  return {
    status,
    statusMessage,
    headers,
    rawHeaders,
    trailers,
    complete,
    body,
    get text() {
      return body.toString()
    },
    get json() {
      return JSON.parse(body)
    },
  }
}

export async function send(base, path, options) {
  return read(await open(base, path, options).response)
}

/** Resolves once a text has come this many times, and leaves the reply open. */
export function readUntil(incoming, text, times = 1) {
  let seen = ''
  return new Promise((resolve) => {
    const look = (chunk) => {
      seen += chunk
      if (seen.split(text).length <= times) return
      incoming.off('data', look)
      resolve(seen)
    }
    incoming.on('data', look)
  })
}
