// Asks a proxy on this machine. It loads no library, since the status line has to be quick.
import { get, type OutgoingHttpHeaders } from 'node:http'
import { type JsonObject, parseObject } from '../base/json.ts'

/** Null if nothing answers in time. What is no JSON object, or no success, gives an empty one. */
export function askProxy(
  url: string,
  waitMs: number,
  headers: OutgoingHttpHeaders = {},
): Promise<JsonObject | null> {
  return new Promise((resolve) => {
    const fail = () => resolve(null)
    get(url, { headers, agent: false, signal: AbortSignal.timeout(waitMs) }, (response) => {
      let body = ''
      response.setEncoding('utf8').on('data', (text: string) => (body += text))
      response
        .on('error', fail)
        .on('end', () => resolve((response.statusCode === 200 && parseObject(body)) || {}))
    }).on('error', fail)
  })
}
