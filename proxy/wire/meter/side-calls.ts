import { setMaxListeners } from 'node:events'
import { setTimeout as delay, setImmediate as nextTurn } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import type { Labels } from './labels.ts'

const MAX_EXPECTED = 1000

export type Place = Pick<Labels, 'session' | 'parent' | 'turn' | 'project'>

/** A title call can come before its session's first call, and DSH's search names no session. A later call places them. */
export class SideCalls {
  readonly #expected = new LRUCache<string, PromiseWithResolvers<Place | null> & { isTold?: true }>({
    max: MAX_EXPECTED,
  })
  readonly #closing = new AbortController()

  constructor() {
    setMaxListeners(0, this.#closing.signal)
  }

  /** From now on, `wait` gets what is told under this name. Returns the name. */
  expect(name: string): string {
    if (!this.#expected.has(name) || this.#expected.get(name)?.isTold)
      this.#expected.set(name, Promise.withResolvers())
    return name
  }

  tell(names: string[], { session, parent, turn, project }: Place): void {
    for (const name of names) {
      const expected = this.#expected.get(name)
      if (expected) Object.assign(expected, { isTold: true }).resolve({ session, parent, turn, project })
    }
  }

  /** Null if nothing is told in time. */
  wait(name: string, ms: number): Promise<Place | null> {
    const timeout = delay(ms, null, { ref: false, signal: this.#closing.signal }).catch(() => null)
    return Promise.race([this.#expected.get(name)?.promise ?? null, timeout])
  }

  /** Ends all waiting, and resolves when those who waited have gone on. */
  async close(): Promise<void> {
    this.#closing.abort()
    await nextTurn()
  }
}
