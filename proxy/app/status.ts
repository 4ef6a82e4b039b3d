import { setTimeout as delay } from 'node:timers/promises'
import { packageVersion } from '../base/package-files.ts'
import { ledgerIdOf } from '../contract/fingerprint.ts'
import { msg } from '../contract/messages/index.ts'
import type { Health, Problem } from '../contract/usage.ts'
import { ProblemWatch } from '../home/problem-watch.ts'
import { confirmedAtMs } from '../pricing/updates.ts'
import type { AppParts } from './parts.ts'

const LEDGER_PATIENCE_MS = 2000

/** What the proxy says of itself: on the console, in health and in a scrape. */
export class Status {
  readonly #parts: AppParts
  readonly #version = packageVersion()
  readonly #watch: ProblemWatch

  constructor(parts: AppParts, onNotice: (message: string) => void) {
    this.#parts = parts
    this.#watch = new ProblemWatch({
      began: ({ part, detail }) => parts.events.emit('fault', part, detail.message),
      ended: ({ part }) => onNotice(`The ${part} is in order again.`),
    })
  }

  get problems(): Problem[] {
    const { ledger, configuration, member, token, salt } = this.#parts
    const problems = [...ledger.problems, ...configuration.problems, ...member.problems]
    const home = token.failure ?? salt.failure
    if (home !== null)
      problems.push({
        part: 'home',
        code: 'unwritable',
        detail: msg('secret_unwritable', { cause: home }),
      })
    return problems
  }

  /** Tells of problems that have begun or ended, and says whether there were any. */
  check(): boolean {
    this.#parts.salt.store()
    this.#parts.token.store()
    return this.#watch.update(this.problems)
  }

  health(): Health {
    const { configuration, salt, ledger } = this.#parts
    const { problems } = this
    return {
      status: problems.length === 0 ? 'ok' : 'degraded',
      version: this.#version,
      paused: configuration.preferences.current.paused,
      ledgerId: ledgerIdOf(salt.value),
      waiting: ledger.waiting,
      problems,
      upstreams: Object.fromEntries(
        Array.from(configuration.settings.upstreams, ([name, url]) => [name, url.href]),
      ),
    }
  }

  async scrape(): Promise<{ contentType: string; text: string }> {
    const { metrics, ledger, queries, configuration } = this.#parts
    // A scrape has to answer while the ledger is busy or cannot be read.
    const orNull = <T>(figures: Promise<T>) =>
      Promise.race([figures.catch(() => null), delay(LEDGER_PATIENCE_MS, null, { ref: false })])
    const [spending, balances, budgets, groups, team] = await Promise.all([
      orNull(queries.ask('spending', null)),
      orNull(this.#parts.balances()),
      orNull(this.#parts.budgetStatuses()),
      orNull(this.#parts.gateway.states()),
      orNull(this.#parts.member.standing()),
    ])
    const { prices, synced } = configuration.settings
    const text = await metrics.scrape({
      spending,
      balances: balances ?? [],
      budgets: budgets ?? [],
      groups: groups ?? [],
      team,
      pricesConfirmedAtMs: confirmedAtMs(prices, synced),
      nowMs: configuration.view().nowMs,
      calendar: prices.calendar,
      inFlight: this.#parts.relay.inFlight,
      paused: configuration.preferences.current.paused,
      waiting: ledger.waiting,
      dropped: ledger.dropped,
      problems: this.problems,
    })
    return { contentType: metrics.contentType, text }
  }
}
