import { randomBytes } from 'node:crypto'
import { LRUCache } from 'lru-cache'

const LIFETIME_MS = 15 * 60_000

/** Codes that stand for the token once, in a link, where the token itself would end up in a history or a log. */
export class OneTimeCodes {
  readonly #unused = new LRUCache<string, true>({ max: 100, ttl: LIFETIME_MS })

  issue(): string {
    const code = randomBytes(18).toString('base64url')
    this.#unused.set(code, true)
    return code
  }

  redeem(code: unknown): boolean {
    return typeof code === 'string' && this.#unused.has(code) && this.#unused.delete(code)
  }
}
