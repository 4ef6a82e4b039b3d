import { Agent, type IncomingMessage, request as httpRequest } from 'node:http'
import { Readable } from 'node:stream'
import { codeOf } from '../../proxy/base/errors.ts'
import type { Connection } from '../../proxy/contract/plugin.ts'

const NEVER_SENT = new Set([
  'ECONNREFUSED',
  'ENOTFOUND',
  'EAI_AGAIN',
  'ENETUNREACH',
  'EHOSTUNREACH',
  'UND_ERR_CONNECT_TIMEOUT',
])
/** Node's own may have been given a proxy. */
const agent = new Agent()

/** True for an error of `fetch` which proves that the other side has seen nothing. */
export function wasNeverSent(error: unknown): error is Error {
  return error instanceof Error && NEVER_SENT.has(codeOf(error.cause) ?? '')
}

export function headersOf({ headersDistinct }: IncomingMessage): Headers {
  return new Headers(
    Object.entries(headersDistinct).flatMap(([name, values = []]) => values.map((value) => [name, value])),
  )
}

/** `fetch` for the worker's port, past any wrapper or dispatcher that might send it to a proxy. It follows no redirect. */
export async function fetchLocally(url: string, init: RequestInit = {}): Promise<Response> {
  const { method, headers: given, body: content, signal } = init
  const request = new Request(url, { method, headers: given, body: content, duplex: 'half' })
  const body = Buffer.from(await request.arrayBuffer())
  // Nothing here unpacks a reply.
  request.headers.delete('accept-encoding')
  const options = {
    method: request.method,
    headers: Object.fromEntries(request.headers),
    agent,
    signal: signal ?? undefined,
  }
  const reply = await new Promise<IncomingMessage>((resolve, reject) =>
    httpRequest(url, options, resolve)
      .on('error', (cause) =>
        reject(signal?.aborted ? signal.reason : new TypeError('fetch failed', { cause })),
      )
      .end(body),
  )
  const { statusCode: status = 502, statusMessage: statusText } = reply
  const isEmpty = [204, 205, 304].includes(status)
  if (isEmpty) reply.resume()
  return new Response(isEmpty ? null : Readable.toWeb(reply), {
    status,
    statusText,
    headers: headersOf(reply),
  })
}

/** Calls the worker's API, with its token. */
export function askMeter(
  { url, token }: Connection,
  path: string,
  init: RequestInit = {},
): Promise<Response> {
  const headers = new Headers(init.headers)
  headers.set('authorization', `Bearer ${token}`)
  return fetchLocally(`${url}/wiremeter/api/${path}`, { ...init, headers })
}
