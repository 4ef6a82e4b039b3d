import { setTimeout as delay } from 'node:timers/promises'
import sonic, { type SonicBoom } from 'sonic-boom'

const BATCH_MS = 50
const MAX_BACKLOG_BYTES = 4 * 1024 * 1024
const CLOSE_WAIT_MS = 1000

/** Prints lines without ever blocking: a paused terminal or an unread pipe must not stall a request. */
export class LineLog {
  readonly #output: SonicBoom
  #batch = ''
  #isIdle = true
  #isBroken = false

  constructor(stream: { fd: number }) {
    this.#output = new sonic.SonicBoom({ fd: stream.fd, sync: false, maxLength: MAX_BACKLOG_BYTES })
    this.#output.on('drain', () => (this.#isIdle = true)).on('error', () => (this.#isBroken = true))
  }

  line(text: string): void {
    if (this.#batch === '') setTimeout(() => this.flush(), BATCH_MS).unref()
    this.#batch += `${text}\n`
  }

  flush(): void {
    if (this.#batch !== '' && !this.#isBroken) {
      this.#isIdle = false
      this.#output.write(this.#batch)
    }
    this.#batch = ''
  }

  /** Resolves once the lines are out, or the reader has had its chance. */
  async settle(): Promise<void> {
    this.flush()
    const deadlineMs = performance.now() + CLOSE_WAIT_MS
    while (!this.#isIdle && !this.#isBroken && performance.now() < deadlineMs) await delay(5)
  }
}
