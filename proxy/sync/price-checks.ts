import { DAY_MS, HOUR_MS } from '../base/zone.ts'
import type { PriceSync, PriceSyncParts } from './prices/price-sync.ts'

const FIRST_LOOK_MS = 3000
const LOOK_MS = 10 * 60_000

/** Runs the daily check of the prices, and loads the code for a check only when one is made. */
export class PriceChecks {
  readonly #parts: PriceSyncParts
  #sync: Promise<PriceSync> | undefined
  #timer: NodeJS.Timeout | undefined
  /** Stands in for a file that cannot be written. */
  #triedAtMs = -Infinity

  constructor(parts: PriceSyncParts) {
    this.#parts = parts
  }

  sync(): Promise<PriceSync> {
    return (this.#sync ??= import('./prices/price-sync.ts').then(
      ({ PriceSync }) => new PriceSync(this.#parts),
    ))
  }

  startDaily(delayMs = FIRST_LOOK_MS): void {
    this.#timer = setTimeout(() => {
      this.startDaily(LOOK_MS)
      void this.checkIfDue()
    }, delayMs).unref()
  }

  /** A day after the home's last check, or six hours after one that failed. What it finds wrong is in the file. */
  async checkIfDue(): Promise<void> {
    const { live, env, now } = this.#parts
    const { synced, config } = live.current
    const nowMs = now()
    const isDaily = config.sync.daily && env.WIREMETER_DAILY_SYNC !== 'off'
    const sinceMs = Math.abs(nowMs - Math.max(synced.triedAtMs ?? -Infinity, this.#triedAtMs))
    if (!isDaily || sinceMs < (synced.notices.length > 0 ? 6 * HOUR_MS : DAY_MS)) return
    this.#triedAtMs = nowMs
    await this.sync()
      .then((sync) => sync.check({ isAsked: false }))
      .catch(() => {})
  }

  close(): void {
    clearTimeout(this.#timer)
  }
}
