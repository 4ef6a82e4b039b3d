import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { DIMENSIONS, RequestsQuery, UsageQuery } from '../../proxy/contract/api.ts'
import { recordOf } from '../../proxy/pricing/cost.ts'
import { formatMoney, parseMoney } from '../../proxy/pricing/money.ts'
import { requestsPage } from '../../proxy/reports/requests.ts'
import { usageReport } from '../../proxy/reports/usage.ts'
import { factsOf, NO_TOKENS } from '../support/facts.ts'
import { settingsWith, tempHome } from '../support/home.ts'
import { openStore } from '../support/store.ts'

const upstreams = { local: { url: 'http://127.0.0.1:1' } }

function ledgerWith(records, config = { timezone: 'UTC' }) {
  const store = openStore(tempHome())
  const settings = settingsWith(config)
  store.add(records)
  return {
    store,
    settings,
    usage: (query = {}) => usageReport(store, UsageQuery.parse(query), settings),
    requests: (query) => requestsPage(store, RequestsQuery.parse(query), settings),
  }
}

describe('usage', () => {
  it('rounds nothing: 1,000 requests of 100 hit tokens cost USD 0.0003', () => {
    const { usage } = ledgerWith(
      Array.from({ length: 1000 }, () => factsOf({ tokens: { input: 0, cacheRead: 100, output: 0 } })),
    )
    expect(usage().total.cost).toEqual({ USD: '0.0003', CNY: '0.002' })
  })

  it('has one zone define the day', () => {
    const { usage, requests } = ledgerWith([factsOf({ at: '2026-09-14T16:30Z' })], {
      timezone: 'Asia/Shanghai',
    })
    expect(usage({ by: 'day' }).rows.map(({ key }) => key)).toEqual(['2026-09-15'])
    expect(usage({ by: 'day', tz: 'UTC' }).rows.map(({ key }) => key)).toEqual(['2026-09-14'])
    expect(usage({ to: '2026-09-14' }).total.requests).toBe(0)
    expect(requests({ from: '2026-09-15', to: '2026-09-15' }).requests).toHaveLength(1)
  })

  it('counts what each currency leaves out', () => {
    const prices = [
      { upstream: 'local', model: 'mine', currency: 'CNY', input: 2, cacheRead: 0.5, output: 8 },
    ]
    const { usage } = ledgerWith(
      [
        factsOf(),
        factsOf({ upstream: 'local', model: 'mine' }),
        factsOf({ model: 'acme-1' }),
        factsOf({ usage: 'estimated', tokens: { ...NO_TOKENS, output: 1000 } }),
        factsOf({ usage: 'none', tokens: NO_TOKENS, outcome: 'interrupted' }),
        factsOf({ usage: 'none', tokens: NO_TOKENS, billable: false, status: 429 }),
      ],
      { upstreams, prices },
    )
    const { total, rows, warnings } = usage()
    expect(total).toMatchObject({
      requests: 6,
      cost: { USD: '0.093', CNY: '2.22' },
      estimated: 1,
      unpriced: 2,
      unpricedIn: { USD: 3, CNY: 2 },
      unknownTokens: 2,
    })
    expect(total.tokens).toEqual({
      input: 600_000,
      cacheRead: 2_400_000,
      cacheWrite: 0,
      output: 301_000,
      reasoning: null,
    })
    expect(rows.map(({ key, cost }) => [key, cost])).toEqual([
      ['deepseek-flash', { USD: '0.093', CNY: '0.62' }],
      ['mine', { USD: null, CNY: '1.6' }],
      ['acme-1', { USD: null, CNY: null }],
    ])
    expect(warnings).toEqual([expect.stringContaining('no price for acme-1 on deepseek')])
  })

  it('divides the sums for speed, and leaves out the time between requests', () => {
    const timed = (at, output, generationMs) =>
      factsOf({ at, tokens: { output }, generationMs, ttftMs: output })
    const { usage } = ledgerWith([
      timed('2026-09-14T12:00:00Z', 101, 1000),
      timed('2026-09-14T12:00:06Z', 901, 3000),
      factsOf(),
    ])
    expect(usage().total).toMatchObject({ tps: 250, ttftMs: 501 })
  })

  it('warns when a period depends on holidays that are not known', () => {
    expect(ledgerWith([factsOf({ at: '2028-01-03T02:00Z' })]).usage().warnings).toEqual([
      expect.stringContaining('no holidays for 2028'),
    ])
  })

  it('pages through rows and requests without a gap or a repeat', () => {
    const records = Array.from({ length: 7 }, (_, index) => factsOf({ session: `s${index}` }))
    const ledger = ledgerWith(records)
    const all = (name, list, query, cursor) => {
      const page = ledger[name]({ ...query, limit: 3, cursor })
      return page.next === null ? page[list] : [...page[list], ...all(name, list, query, page.next)]
    }
    expect(all('usage', 'rows', { by: 'session' }).map(({ key }) => key)).toEqual(
      records.map(({ session }) => session),
    )
    expect(all('requests', 'requests', {}).map(({ id }) => id)).toEqual(
      records.map(({ id }) => id).toReversed(),
    )
  })

  it('equals the sum of the single records, for any range, zone and grouping', async () => {
    // Prices, the period and Lord Howe's clocks all change near these instants.
    const around = fc.constantFrom(
      '2026-09-10T04:00Z',
      '2026-09-30T16:00Z',
      '2026-10-03T15:30Z',
      '2026-09-10T04:07:30Z',
    )
    const instant = fc
      .tuple(around, fc.oneof(fc.integer({ min: -2e6, max: 2e6 }), fc.integer({ min: -2e8, max: 2e8 })))
      .map(([at, offset]) => Date.parse(at) + offset)
    const record = fc.record({
      startedAtMs: instant,
      model: fc.constantFrom('deepseek-flash', 'deepseek-v4-pro', 'mine', 'acme-1'),
      session: fc.constantFrom(null, 'a', 'b'),
      project: fc.constantFrom(null, 'p'),
      tokens: fc.record({
        input: fc.option(fc.nat(1e6)),
        cacheRead: fc.oneof(fc.constant(0), fc.nat(1e6)),
        output: fc.nat(1e5),
      }),
    })
    const records = (await fc.sample(record, { seed: 11, numRuns: 600 })).map((fields) => factsOf(fields))
    const { usage, store, settings } = ledgerWith(records.slice(0, 300), {
      prices: [{ model: 'mine', from: '2026-09-10T04:07:30Z', currency: 'CNY', input: 3, output: 7 }],
    })
    store.add(records.slice(300))
    expect(store.sums.differences()).toEqual({})
    const priced = records.map((facts) => recordOf(facts, settings.prices))

    const zones = fc.constantFrom('UTC', 'Asia/Kathmandu', 'Australia/Lord_Howe', 'America/St_Johns')
    const property = fc.property(fc.constantFrom(...DIMENSIONS), zones, instant, instant, (by, tz, a, b) => {
      const [from, to] = [Math.min(a, b), Math.max(a, b) + 1].map((ms) => new Date(ms).toISOString())
      const day = new Intl.DateTimeFormat('sv', { timeZone: tz })
      const keyOf = (one) =>
        by === 'day' || by === 'month'
          ? day.format(new Date(one.startedAt)).slice(0, by === 'day' ? 10 : 7)
          : one[by]
      const expected = [
        ...Map.groupBy(
          priced.filter(({ startedAt }) => startedAt >= from && startedAt < to),
          keyOf,
        ),
      ].map(([key, group]) => {
        const costs = group.flatMap(({ cost }) => (cost ? parseMoney(cost.CNY) : []))
        const output = group.reduce((sum, { tokens }) => sum + tokens.output, 0)
        return [
          key,
          [
            group.length,
            output,
            group.length - costs.length,
            costs.length > 0 ? formatMoney(costs.reduce((x, y) => x + y)) : null,
          ],
        ]
      })
      const found = usage({ by, tz, from, to }).rows.map((row) => [
        row.key,
        [row.requests, row.tokens.output, row.unpriced, row.cost.CNY],
      ])
      expect(new Map(found)).toEqual(new Map(expected))
    })
    await fc.assert(property, { seed: 12, numRuns: 200 })
  })
})
