import type { Endpoints } from './api/api.ts'
import { ExportQuery, type Problem, Range, RequestsQuery, UsageQuery } from './contract/api.ts'
import { InputError, parseInput } from './contract/input.ts'
import { DeleteRequest, ReconcileQuery } from './contract/reports.ts'
import { type Overview, OverviewQuery, SessionQuery, TaskQuery } from './contract/widget.ts'
import type { PreferenceFile } from './home/preferences.ts'
import type { Settings } from './home/settings.ts'
import type { View } from './ledger/calls.ts'
import { LedgerError, withShortfall } from './ledger/errors.ts'
import type { Ledger } from './ledger/ledger.ts'
import { exportStream } from './reports/export.ts'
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
  onChange(): void
  salt(): string
  savePrice(input: unknown): Promise<void>
  skippedLogs(): Promise<string[]>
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
      usage: async (input) =>
        withShortfall(await ledger.query('usage', parseInput(UsageQuery, input), view()), ledger.shortfall),
      summary: async (input) => {
        const skipped = (await parts.skippedLogs()).slice(0, 10)
        const summary = await ledger.query('summary', parseInput(Range.pick({ tz: true }), input), view())
        return withShortfall({ ...summary, warnings: [...summary.warnings, ...skipped] }, ledger.shortfall)
      },
      speeds: async (input) => ledger.query('speeds', parseInput(Range, input), view()),
      live: () => ledger.query('live', view()),
      session: async (input) => ledger.query('session', parseInput(SessionQuery, input).session, view()),
      task: async (input) => ledger.query('task', parseInput(TaskQuery, input), view()),
      overview,
    },
    export: (input) => {
      const query = parseInput(ExportQuery, input)
      const unchanging = view()
      return {
        name: `wiremeter.${query.format}`,
        content: exportStream(query, (page) => ledger.query('requests', page, unchanging)),
      }
    },
    post: {
      prices: (input) => parts.savePrice(input).then(() => ({})),
      delete: async (input) => {
        const deletion = await ledger.query('delete', parseInput(DeleteRequest, input), view())
        if (deletion.deleted) parts.onChange()
        return deletion
      },
      reconcile: async (file, query) => {
        if (!Buffer.isBuffer(file)) throw new InputError('Send the file as application/octet-stream.')
        return ledger.query(
          'reconcile',
          file,
          { ...parseInput(ReconcileQuery, query), salt: parts.salt() },
          view(),
        )
      },
      preferences: async (input) => {
        const preferences = await parts.preferences.change(input)
        parts.onChange()
        return preferences
      },
    },
  }
}
