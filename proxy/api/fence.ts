import { createHash, timingSafeEqual } from 'node:crypto'
import type { IncomingHttpHeaders } from 'node:http'
import { isLoopback } from '../relay/addresses.ts'

/** True if a page of another site may have made this request, directly or by pointing its own name at loopback. */
export function isForeign({ host, origin }: IncomingHttpHeaders, boundToLoopback: boolean): boolean {
  const own = URL.parse(`http://${host ?? ''}`)
  if (boundToLoopback && !isLoopback(own?.hostname ?? '')) return true
  return origin !== undefined && (!own || URL.parse(origin)?.host !== own.host)
}

const digest = (text: string) => createHash('sha256').update(text).digest()

export function bearsToken({ authorization = '' }: IncomingHttpHeaders, token: string): boolean {
  const [, given] = /^bearer +(.+)$/i.exec(authorization) ?? []
  return given !== undefined && timingSafeEqual(digest(given), digest(token))
}
