import { setTimeout as delay } from 'node:timers/promises'
import { createApi, type Endpoints } from './api/api.ts'
import { OneTimeCodes } from './api/codes.ts'
import { type Door, listen, type Listener } from './api/listen.ts'
import type { Health, Problem } from './contract/api.ts'
import { ledgerIdOf } from './contract/fingerprint.ts'
import { messageOf } from './contract/input.ts'
import type { Note } from './contract/notes.ts'
import type { Facts } from './contract/record.ts'
import { createEndpoints } from './endpoints.ts'
import { skippedLogs } from './history/first-import.ts'
import { LiveSettings } from './home/live-settings.ts'
import { packageVersion } from './home/package-files.ts'
import { PreferenceFile } from './home/preferences.ts'
import { ProblemWatch } from './home/problem-watch.ts'
import { savePrice } from './home/save-price.ts'
import { Secret } from './home/secret.ts'
import { type Settings, settingsFiles, type SettingsSource } from './home/settings.ts'
import { Ledger } from './ledger/ledger.ts'
import { createMeter } from './meter/meter.ts'
import { type FaultPart, Metrics } from './metrics/metrics.ts'
import { type Amounts, amountsOf } from './pricing/cost.ts'
import type { Tariff } from './pricing/price-list.ts'
import { isLoopback, localUrl, refuseSelf } from './relay/addresses.ts'
import { Outbound, proxiesIn } from './relay/outbound.ts'
import { Relay } from './relay/relay.ts'
import { ExchangeRateSource } from './sync/exchange-rates.ts'

/** How long clients get to take the last bytes of a request that was ended for them. */
const FAREWELL_MS = 250
const PREFERENCE_POLL_MS = 250
const RELAY_FAULTS = new Set(['upstream_unreachable', 'upstream_closed', 'upstream_timeout'])

export interface AppOptions extends SettingsSource, Door {
  /** Replaces the token in the home. */
  token?: string
  /** Holds the outbound proxy variables. */
  env: NodeJS.ProcessEnv
  /** The wall clock. */
  now?: () => number
  onRecord?: (facts: Facts, tariff: Tariff, amounts: Amounts, settings: Settings) => void
  onNotice?: (message: string) => void
  /** Something that the API shows may have changed. */
  onChange?: () => void
  onQueued?: (session: string) => void
}

/** The whole proxy: builds the parts and wires them. */
export class App {
  /** Of the first port. */
  url = ''
  readonly outbound: Outbound
  readonly preferences: PreferenceFile
  readonly #options: AppOptions
  readonly #now: () => number
  readonly #startedAtMs: number
  readonly #version = packageVersion()
  readonly #settings: LiveSettings
  readonly #metrics = new Metrics()
  readonly #salt: Secret
  readonly #token: Pick<Secret, 'value' | 'failure' | 'store'>
  readonly #ledger: Ledger
  readonly #relay: Relay
  readonly #problemWatch = new ProblemWatch({
    began: ({ part, message }) => this.#fault(part, message),
    ended: ({ part }) => this.#options.onNotice?.(`The ${part} is in order again.`),
  })
  readonly #endpoints: Endpoints
  readonly #codes = new OneTimeCodes()
  #preferencePoll: NodeJS.Timeout | undefined
  readonly #listeners = new Set<Listener>()

  static async start(options: AppOptions): Promise<App> {
    const app = new App(options)
    try {
      await app.preferences.read()
      app.url = (await app.listen(options)).url
      app.#watchSettings()
      return app
    } catch (error) {
      await app.close()
      throw error
    }
  }

  private constructor(options: AppOptions) {
    const { home, token } = options
    this.#options = options
    this.#now = options.now ?? Date.now
    this.#startedAtMs = this.#now()
    this.#settings = new LiveSettings(options)
    // Throws for a proxy variable that cannot be used.
    proxiesIn(options.env)
    this.outbound = new Outbound(options.env)
    this.#metrics.traffic.prepare(this.settings.prices)
    this.#salt = new Secret(home.salt)
    this.#token = token === undefined ? new Secret(home.token) : { value: token, failure: null, store() {} }
    this.#ledger = new Ledger(home, {
      foreign: (facts) => this.#countForeign(facts),
      checked: () => this.#checkProblems(),
    })
    const observer = createMeter({
      sink: {
        checkpoint: (facts) => this.#ledger.checkpoint(facts),
        settle: (facts) => this.#settle(facts),
        queued: ({ session }) => session !== null && options.onQueued?.(session),
      },
      newId: (startedAtMs) => this.#ledger.newId(startedAtMs),
      isPaused: () => this.preferences.current.paused,
      onUnmetered: (note) => {
        this.#ledger.note(note)
        options.onChange?.()
      },
      salt: () => this.#salt.value,
      onFault: (error) =>
        this.#fault('meter', `The meter had a fault, and the request went on: ${messageOf(error)}`),
    })
    this.#relay = new Relay({
      settings: () => this.settings,
      outbound: this.outbound,
      observer,
      now: this.#now,
    })
    this.preferences = new PreferenceFile(home.preferences)
    const changed = () => options.onChange?.()
    this.#endpoints = createEndpoints({
      settings: () => this.settings,
      now: this.#now,
      problems: () => this.#problems(),
      ledger: this.#ledger,
      preferences: this.preferences,
      exchangeRates: new ExchangeRateSource({
        path: home.exchangeRates,
        url: () => this.settings.config.sync.ratesUrl,
        outbound: this.outbound,
        now: this.#now,
        onFetched: changed,
      }),
      onChange: changed,
      salt: () => this.#salt.value,
      skippedLogs: () => skippedLogs(home),
      savePrice: (input) =>
        savePrice(settingsFiles(options).config, input).then(() => this.#settings.reload()),
    })
  }

  get settings(): Settings {
    return this.#settings.current
  }

  get token(): string {
    return this.#token.value
  }

  get inFlight(): number {
    return this.#relay.inFlight
  }

  /** Lets open requests finish until the drain time is over or `hurry` fires. Returns the records that no disk took. */
  async close(hurry?: AbortSignal): Promise<Facts[]> {
    for (const { server } of this.#listeners) server.close()
    this.#settings.close()
    clearInterval(this.#preferencePoll)
    const drained = this.#relay.drain()
    await Promise.race([
      drained,
      delay(this.settings.config.timeouts.drainSeconds * 1000, null, { ref: false, signal: hurry }).catch(
        () => {},
      ),
    ])
    this.#relay.interrupt()
    await Promise.race([drained, delay(FAREWELL_MS, null, { ref: false })])
    for (const { server } of this.#listeners) server.closeAllConnections()
    await this.outbound.close()
    return this.#ledger.close()
  }

  /** Opens one more port. */
  async listen(door: Door): Promise<{ url: string; close(): void }> {
    let listener: Listener | undefined
    const api = await createApi({
      token: () => this.token,
      isOnLoopback: () => isLoopback(listener?.address.address ?? ''),
      health: () => this.health(),
      metrics: () => this.#scrape(),
      endpoints: this.#endpoints,
      codes: this.#codes,
      onFault: (error) => this.#fault('api', `The API had a fault: ${messageOf(error)}`),
    })
    const opened = (listener = await listen(door, this.#relay, api))
    opened.server.on('error', (error) =>
      this.#fault('relay', `A connection could not be accepted: ${error.message}`),
    )
    const close = () => {
      opened.server.close()
      this.#listeners.delete(opened)
    }
    this.#listeners.add(opened)
    await refuseSelf(this.settings.upstreams, opened.address).catch((error: unknown) => {
      close()
      throw error
    })
    return { url: localUrl(opened.address), close }
  }

  /** It works once. */
  dashboardLink(): string {
    return `${this.url}/wiremeter/#code=${this.#codes.issue()}`
  }

  /** Says whether the note is in the journal. */
  note(note: Note): boolean {
    return this.#ledger.note(note)
  }

  #watchSettings(): void {
    // Another process of the home may pause metering or hide amounts.
    const follow = async () => {
      const before = JSON.stringify(this.preferences.current)
      if (JSON.stringify(await this.preferences.read()) !== before) this.#options.onChange?.()
    }
    this.#preferencePoll = setInterval(() => void follow(), PREFERENCE_POLL_MS).unref()
    this.#settings.watch({
      vet: async ({ upstreams }) => {
        for (const { address } of this.#listeners) await refuseSelf(upstreams, address)
      },
      changed: () => {
        this.#metrics.traffic.prepare(this.settings.prices)
        this.#checkProblems()
        this.#options.onChange?.()
      },
    })
  }

  #settle(facts: Facts): void {
    this.#ledger.settle(facts)
    if (facts.error !== null && RELAY_FAULTS.has(facts.error)) this.#metrics.countFault('relay')
    const [tariff, amounts] = this.#count(facts)
    this.#options.onRecord?.(facts, tariff, amounts, this.settings)
  }

  /** What ended before this process began may have been counted by the one before it. */
  #countForeign(facts: Facts): void {
    if (facts.startedAtMs + (facts.durationMs ?? 0) >= this.#startedAtMs) this.#count(facts)
  }

  #count(facts: Facts): [Tariff, Amounts] {
    const tariff = this.settings.prices.tariffAt(facts, facts.startedAtMs)
    const amounts = amountsOf(facts, tariff)
    this.#metrics.traffic.add(facts, tariff, amounts)
    this.#options.onChange?.()
    return [tariff, amounts]
  }

  #fault(part: FaultPart, message: string): void {
    this.#metrics.countFault(part)
    this.#options.onNotice?.(message)
  }

  #checkProblems(): void {
    this.#salt.store()
    this.#token.store()
    if (this.#problemWatch.update(this.#problems())) this.#options.onChange?.()
  }

  #problems(): Problem[] {
    const problems = this.#ledger.problems
    const config = this.#settings.failure
    if (config !== null)
      problems.push({
        part: 'config',
        code: 'invalid',
        message: `${config}\nThe last good config stays in force.`,
      })
    const calendar = this.settings.prices.calendar.warningAt(this.#now())
    if (calendar !== null) problems.push({ part: 'calendar', code: 'expired', message: calendar })
    const home = this.#token.failure ?? this.#salt.failure
    if (home !== null)
      problems.push({
        part: 'home',
        code: 'unwritable',
        message: `The token or the salt cannot be stored (${home}).`,
      })
    return problems
  }

  health(): Health {
    const problems = this.#problems()
    return {
      status: problems.length === 0 ? 'ok' : 'degraded',
      version: this.#version,
      paused: this.preferences.current.paused,
      ledgerId: ledgerIdOf(this.#salt.value),
      waiting: this.#ledger.waiting,
      problems,
    }
  }

  async #scrape(): Promise<{ contentType: string; text: string }> {
    const { waiting, dropped } = this.#ledger
    const { calendar } = this.settings.prices
    const text = await this.#metrics.scrape({
      nowMs: this.#now(),
      calendar,
      inFlight: this.inFlight,
      paused: this.preferences.current.paused,
      waiting,
      dropped,
      problems: this.#problems(),
    })
    return { contentType: this.#metrics.contentType, text }
  }
}
