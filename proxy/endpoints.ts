import type { Endpoints } from './api/api.ts'
import { type Problem, RequestsQuery, UsageQuery } from './contract/api.ts'
import { parseInput } from './contract/input.ts'
import { type Overview, OverviewQuery, SessionQuery, TaskQuery } from './contract/widget.ts'
import type { PreferenceFile } from './home/preferences.ts'
import type { Settings } from './home/settings.ts'
import type { View } from './ledger/calls.ts'
import { LedgerError } from './ledger/errors.ts'
import type { Ledger } from './ledger/ledger.ts'
import { ratesAt, scheduleAt } from './reports/tariffs.ts'
import type { ExchangeRateSource } from './sync/exchange-rates.ts'
import { Zone } from './time/zone.ts'

export interface EndpointParts {
  settings(): Settings
  now(): number
  problems(): Problem[]
  ledger: Ledger
  preferences: PreferenceFile
  exchangeRates: ExchangeRateSource
  onPreferences(): void
}

/** What the API answers, from the parts that know. */
export function createEndpoints(parts: EndpointParts): Endpoints {
  const { ledger } = parts
  const view = (zone = parts.settings().zone): View => ({
    prices: parts.settings().prices.data,
    timeZone: zone.name,
    nowMs: parts.now(),
  })

  async function overview(input: unknown): Promise<Overview> {
    const { tz } = parseInput(OverviewQuery, input)
    const { prices, config, zone: configured } = parts.settings()
    const zone = config.timezone === undefined && tz !== undefined ? new Zone(tz) : configured
    const today = await ledger.query('today', view(zone)).catch((error: unknown) => {
      if (error instanceof LedgerError) return null
      throw error
    })
    const preferences = await parts.preferences.read()
    const exchangeRates = preferences.conversions.length > 0 ? await parts.exchangeRates.current() : null
    const nowMs = parts.now()
    return {
      ...scheduleAt({ prices, zone }, nowMs),
      nowMs,
      timeZone: zone.name,
      currency: config.currency ?? null,
      today,
      prices: ratesAt(prices, nowMs),
      preferences,
      exchangeRates,
      problems: parts.problems(),
    }
  }

  return {
    get: {
      requests: async (input) => ledger.query('requests', parseInput(RequestsQuery, input), view()),
      usage: async (input) => {
        const usage = await ledger.query('usage', parseInput(UsageQuery, input), view())
        return ledger.shortfall === null
          ? usage
          : { ...usage, warnings: [ledger.shortfall, ...usage.warnings] }
      },
      session: async (input) => ledger.query('session', parseInput(SessionQuery, input).session, view()),
      task: async (input) => ledger.query('task', parseInput(TaskQuery, input), view()),
      overview,
    },
    post: {
      preferences: async (input) => {
        const preferences = await parts.preferences.change(input)
        parts.onPreferences()
        return preferences
      },
    },
  }
}
