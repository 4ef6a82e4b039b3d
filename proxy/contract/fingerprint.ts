import { createHash, createHmac, timingSafeEqual } from 'node:crypto'

export function fingerprintOf(salt: string, text: string): string {
  return createHmac('sha256', salt).update(text).digest('hex').slice(0, 16)
}

/** DeepSeek's bill shows only a key's first eight and last four characters, so a key and its mask give the same. */
export function maskFingerprintOf(salt: string, keyOrMask: string): string {
  return fingerprintOf(salt, `${keyOrMask.slice(0, 8)}*${keyOrMask.slice(-4)}`)
}

/** Tells the processes of one home from those of another. */
export function ledgerIdOf(salt: string): string {
  return fingerprintOf(salt, 'ledger')
}

const digest = (text: string) => createHash('sha256').update(text).digest()

/** Takes as long wherever the two differ. */
export function isSameSecret(given: string, secret: string): boolean {
  return timingSafeEqual(digest(given), digest(secret))
}
