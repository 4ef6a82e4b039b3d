import * as z from 'zod'
import { InputError } from '../base/errors.ts'
import { BILLED_TOKEN_KINDS } from '../contract/part-kinds.ts'
import { CURRENCIES, DEEPSEEK, perCurrency, type Tokens } from '../contract/record.ts'
import { Instant } from '../contract/time.ts'
import { asFlag, parseInput } from '../contract/validation.ts'
import { loadSettings, type Settings } from '../home/settings.ts'
import { amountsOf, costOf, isUnpriced, priceNameOf } from '../pricing/cost.ts'
import { perMillion } from '../pricing/rates.ts'
import { type CommonOptions, EXIT, printJson, sourceOf } from './common.ts'
import { exactMoney, PERIOD_NAMES, printable, UNKNOWN } from './format.ts'
import { periodLine } from './period-line.ts'
import { table } from './table.ts'

interface PriceOptions extends CommonOptions, Partial<Record<(typeof BILLED_TOKEN_KINDS)[number], number>> {
  model?: string
  at?: string
  upstream: string
  json?: boolean
}

type Quote = ReturnType<typeof quoteOf>

export function price(options: PriceOptions): number {
  const settings = loadSettings(sourceOf(options))
  const { upstream, model, input = 0, cacheRead = 0, cacheWrite = 0, output = 0 } = options
  const atMs = parseInput(z.object({ at: Instant.optional() }), options, asFlag).at ?? Date.now()
  const hasCounts = BILLED_TOKEN_KINDS.some((kind) => options[kind] !== undefined)
  if (hasCounts && model === undefined) throw new InputError('Token counts need a --model.')
  if (!settings.upstreams.has(upstream) && modelsOf(settings, upstream).length === 0)
    throw new InputError(`No upstream is named "${upstream}".`)

  const tokens = hasCounts ? { input, cacheRead, cacheWrite, output, reasoning: null } : null
  const quotes = (model === undefined ? modelsOf(settings, upstream) : [model]).map((name) =>
    quoteOf(settings, upstream, name, atMs, tokens),
  )
  const { calendar } = settings.prices
  const followsCalendar = upstream === DEEPSEEK || quotes.some(({ period }) => period !== 'flat')
  const next = followsCalendar ? calendar.nextSwitch(atMs) : null
  const warning = followsCalendar ? (calendar.warningAt(atMs)?.message ?? null) : null
  const gap = model === undefined ? null : gapIn(quotes[0], hasCounts, settings)

  if (options.json) {
    printJson({
      at: new Date(atMs).toISOString(),
      upstream,
      ...(model === undefined ? { period: calendar.periodAt(atMs), models: quotes } : quotes[0]),
      nextSwitch: next && {
        at: new Date(next.atMs).toISOString(),
        period: next.period,
        inSeconds: (next.atMs - atMs) / 1000,
      },
      warnings: [gap, warning].filter(Boolean),
    })
  } else {
    console.log(
      [costLine(quotes[0]), ratesTable(quotes), followsCalendar && periodLine(settings, atMs)]
        .filter(Boolean)
        .join('\n\n'),
    )
  }
  for (const notice of [gap, warning]) if (notice !== null) console.error(`wiremeter: ${printable(notice)}`)
  return gap === null ? EXIT.done : EXIT.failed
}

function modelsOf({ prices }: Settings, upstream: string): string[] {
  return prices.models.filter((entry) => entry.upstream === upstream).map(({ model }) => model)
}

function quoteOf({ prices }: Settings, upstream: string, model: string, atMs: number, tokens: Tokens | null) {
  const tariff = prices.tariffAt({ upstream, protocol: null, model, requestedModel: null }, atMs)
  const amounts = tokens && amountsOf({ billable: true, usage: 'reported', tokens, uses: {} }, tariff)
  return {
    model,
    period: tariff.period,
    cost: amounts && !isUnpriced(amounts) ? costOf(amounts) : null,
    price: priceNameOf(tariff),
    rates: tariff.price && perCurrency((currency) => perMillion(tariff.rates[currency])),
  }
}

function gapIn(quote: Quote | undefined, hasCounts: boolean, { prices }: Settings): string | null {
  if (!quote || quote.cost || (quote.price && !hasCounts)) return null
  if (quote.price) return `The price of ${quote.model} has no cacheRead rate. Add one in config.yaml.`
  const listed = Object.keys(prices.data.book.models).join(' and ')
  return `There is no price for ${quote.model} at that time. The book has ${listed}; add others under "prices" in config.yaml.`
}

function costLine(quote: Quote | undefined): string | null {
  if (!quote?.cost) return null
  const amounts = CURRENCIES.flatMap((currency) =>
    quote.cost?.[currency] == null ? [] : exactMoney(quote.cost[currency], currency),
  )
  return `${amounts.join(' or ')} (${PERIOD_NAMES[quote.period]})`
}

function ratesTable(quotes: Quote[]): string | null {
  const rows = quotes.flatMap(({ model, period, price: applied, rates }) =>
    CURRENCIES.flatMap((currency) => {
      const list = rates?.[currency]
      if (!list || !applied) return []
      const name = printable(applied.model === model ? model : `${model} (as ${applied.model})`)
      const since = `${applied.from?.slice(0, 10) ?? 'always'}${applied.own ? ' (own)' : ''}`
      return [
        [
          name,
          PERIOD_NAMES[period],
          since,
          currency,
          ...[list.cacheRead, list.input, list.output].map((rate) => rate ?? UNKNOWN),
        ],
      ]
    }),
  )
  return rows.length === 0
    ? null
    : table(
        [['Per million tokens', 'Period', 'Since (UTC)', '', 'Cache hit', 'Cache miss', 'Output'], ...rows],
        { textColumns: 4 },
      )
}
