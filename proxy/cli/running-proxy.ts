// Asks a proxy on this machine. It loads no library, since the status line has to be quick.
import { request, type RequestOptions } from 'node:http'
import { type JsonObject, parseObject } from '../base/json.ts'
import { ledgerIdOf } from '../contract/fingerprint.ts'

/** Null if nothing answers in time. What is no JSON object, or no success, gives an empty one. */
export function askProxy(
  url: string,
  waitMs: number,
  options: RequestOptions = {},
): Promise<JsonObject | null> {
  return new Promise((resolve) => {
    const fail = () => resolve(null)
    request(url, { ...options, agent: false, signal: AbortSignal.timeout(waitMs) }, (response) => {
      let body = ''
      response.setEncoding('utf8').on('data', (text: string) => (body += text))
      response
        .on('error', fail)
        .on('end', () => resolve((response.statusCode === 200 && parseObject(body)) || {}))
    })
      .on('error', fail)
      .end()
  })
}

/** The token is for the proxy of the home that has this salt, and for no other program. */
export async function isProxyOf(salt: string, origin: string, waitMs: number): Promise<boolean> {
  return (await askProxy(`${origin}/wiremeter/health`, waitMs))?.ledgerId === ledgerIdOf(salt)
}
