// Who may do what: members' keys, the admin's token and the codes of links.
import { randomBytes } from 'node:crypto'
import { CODE_LIFETIME_MS, type Codes, newCode } from '../../api/codes.ts'
import { ApiError } from '../../base/errors.ts'
import { digestOfKey, type KeyStore, nameTaken, newKey, noSuchKey } from '../../contract/access-keys.ts'
import type { KeyEntry } from '../../contract/groups.ts'
import { msg } from '../../contract/messages/index.ts'
import type { Database } from './database.ts'

/** A member is the name of a key, so a new key of the same name carries on. */
export class MemberKeys implements KeyStore {
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  /** Asked for each request, so that a revocation holds at once in every collector. */
  async memberOf(key: string): Promise<string | null> {
    const [found] = await this.#database.query<Pick<KeyEntry, 'name' | 'revokedAt'>>(
      'SELECT name, revoked_at FROM keys WHERE digest = $1',
      [digestOfKey(key)],
    )
    if (found?.revokedAt)
      throw new ApiError(401, 'unauthorized', msg('team_key_revoked', { date: found.revokedAt.slice(0, 10) }))
    return found?.name ?? null
  }

  async create(name: string): Promise<string> {
    const key = newKey()
    const added = await this.#database.query(
      'INSERT INTO keys VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING name',
      [digestOfKey(key), name, new Date().toISOString()],
    )
    if (added.length === 0) throw nameTaken(name)
    return key
  }

  list(): Promise<KeyEntry[]> {
    return this.#database.query('SELECT name, created_at, revoked_at FROM keys ORDER BY created_at')
  }

  async revoke(name: string): Promise<void> {
    const ended = await this.#database.query(
      'UPDATE keys SET revoked_at = $2 WHERE name = $1 AND revoked_at IS NULL RETURNING name',
      [name, new Date().toISOString()],
    )
    if (ended.length === 0) throw noSuchKey(name)
  }
}

/** One collector issues a code, and another may redeem it. */
export class SharedCodes implements Codes {
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  async issue(): Promise<string> {
    const code = newCode()
    await this.#database.query(
      `WITH expired AS (DELETE FROM codes WHERE until < now()) INSERT INTO codes VALUES ($1, now() + interval '${CODE_LIFETIME_MS} ms')`,
      [digestOfKey(code)],
    )
    return code
  }

  async redeem(code: unknown): Promise<boolean> {
    if (typeof code !== 'string') return false
    const redeemed = await this.#database.query(
      'DELETE FROM codes WHERE digest = $1 AND until >= now() RETURNING digest',
      [digestOfKey(code)],
    )
    return redeemed.length > 0
  }
}

/** Made by the first collector that needs one. */
export async function storedToken(database: Database): Promise<string> {
  const made = randomBytes(32).toString('base64url')
  const [stored] = await database.query<{ text: string }>(
    "INSERT INTO documents VALUES ('token', $1) ON CONFLICT (name) DO UPDATE SET text = documents.text RETURNING text",
    [made],
  )
  return stored?.text ?? made
}
