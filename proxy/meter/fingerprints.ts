import type { IncomingHttpHeaders } from 'node:http'
import { LRUCache } from 'lru-cache'
import { fingerprintOf, maskFingerprintOf } from '../contract/fingerprint.ts'
import type { Facts } from '../contract/record.ts'

export type Fingerprint = Pick<Facts, 'key' | 'keyMask'>

const ANONYMOUS: Fingerprint = { key: null, keyMask: null }

/** In the order that DeepSeek prefers them. */
const KEY_HEADERS = ['authorization', 'x-api-key', 'x-dsh-auth-token', 'api-key', 'x-goog-api-key']

/** Names a key without giving it away. */
export class Fingerprints {
  readonly #salt: () => string
  readonly #recent = new LRUCache<string, Fingerprint & { salt: string }>({ max: 64 })

  constructor(salt: () => string) {
    this.#salt = salt
  }

  of(headers: IncomingHttpHeaders): Fingerprint {
    const header = headers[KEY_HEADERS.find((name) => headers[name]) ?? '']
    if (typeof header !== 'string') return ANONYMOUS
    const salt = this.#salt()
    let known = this.#recent.get(header)
    if (known?.salt !== salt) {
      const key = header.replace(/^bearer\s+/i, '')
      known = { salt, key: fingerprintOf(salt, key), keyMask: maskFingerprintOf(salt, key) }
      this.#recent.set(header, known)
    }
    return known
  }
}
