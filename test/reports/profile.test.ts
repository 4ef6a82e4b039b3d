import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { BILLED_TOKEN_KINDS, PART_KINDS } from '../../proxy/contract/part-kinds.ts'
import { sharedOf } from '../../proxy/contract/shipping.ts'
import { parseMoney } from '../../proxy/pricing/money.ts'
import { createCache } from '../../proxy/reports/context.ts'
import { profileReport, timelineReport } from '../../proxy/reports/profile.ts'
import { deleteRecords } from '../../proxy/reports/requests.ts'
import { usageReport } from '../../proxy/reports/usage.ts'
import { describeOnBothStores } from '../support/both-stores.ts'
import { factsOf } from '../support/facts.ts'
import { settingsWith } from '../support/home.ts'

const sum = (figures, zero = 0) => figures.reduce((total, figure) => total + figure, zero)
const DEFINITIONS = ['a', 'b', 'c', 'd', 'e'].map((name, at) => [
  'tool_definition',
  name,
  'cacheRead',
  100 + at,
])

describeOnBothStores('the profile', (open, isShared) => {
  it('has rows that add up to the totals of any selection, and to the entries of its records', async () => {
    const instant = fc
      .tuple(
        fc.constantFrom('2026-09-10T04:00Z', '2026-09-30T16:00Z'),
        fc.noBias(fc.integer({ min: -2e8, max: 2e8 })),
      )
      .map(([at, ms]) => Date.parse(at) + ms)
    const entry = fc.tuple(
      fc.constantFrom(...PART_KINDS),
      fc.constantFrom(null, 'read'),
      fc.constantFrom(...BILLED_TOKEN_KINDS),
      fc.integer({ min: 1, max: 9999 }),
    )
    const record = fc
      .record({
        startedAtMs: instant,
        model: fc.constantFrom('deepseek-flash', 'deepseek-v4-pro', 'mine', 'acme-1'),
        session: fc.constantFrom(null, 'a', 'b'),
        turn: fc.constantFrom(null, 1, 2),
        project: fc.constantFrom(null, 'p'),
        client: fc.constantFrom(null, 'codex'),
        run: fc.constantFrom(null, isShared ? null : 'r'),
        billable: fc.constantFrom(true, true, true, false),
        uses: fc.constantFrom({}, {}, { search: 2 }),
        profile: fc.option(
          fc
            .tuple(fc.constantFrom([], DEFINITIONS), fc.array(entry, { minLength: 1 }))
            .map((lists) => lists.flat()),
          { nil: undefined },
        ),
        unsplit: fc.constantFrom(0, 0, 77),
      })
      .map(({ unsplit, ...fields }) => {
        const countOf = (kind) =>
          unsplit +
          sum((fields.profile ?? []).map(([, , billedAs, tokens]) => (billedAs === kind ? tokens : 0)))
        return factsOf({
          ...fields,
          tokens: Object.fromEntries(BILLED_TOKEN_KINDS.map((kind) => [kind, countOf(kind)])),
        })
      })
    const all = await fc.sample(record, { seed: 5, numRuns: 600 })
    const context = {
      ...settingsWith({
        timezone: 'UTC',
        prices: [{ model: 'mine', currency: 'CNY', input: '0.123456789', output: 7 }],
      }),
      nowMs: 2e12,
    }
    const { store, add } = await open()
    await add(all.slice(0, 250))
    await add(all.slice(250))
    await store.inTransaction('write', (opened) =>
      deleteRecords(opened, { project: 'p', from: '2026-09-30', confirm: 1e9 }, context),
    )
    const records = all.filter(
      ({ project, startedAtMs }) => project !== 'p' || startedAtMs < Date.parse('2026-09-30'),
    )

    const filters = fc.constantFrom(
      {},
      { model: 'mine' },
      { project: 'p' },
      { client: 'codex' },
      { run: 'r' },
      { session: 'a' },
      { session: 'b', turn: 2, client: 'codex' },
    )
    const property = fc.property(instant, instant, filters, async (a, b, filter) => {
      const [fromMs, toMs] = [Math.min(a, b), Math.max(a, b) + 1]
      const query = { ...filter, from: new Date(fromMs).toISOString(), to: new Date(toMs).toISOString() }
      const { rows, total } = await store.inTransaction('read', (opened) =>
        profileReport(opened, query, context),
      )
      const chosen = records.filter(
        (one) =>
          one.billable &&
          one.startedAtMs >= fromMs &&
          one.startedAtMs < toMs &&
          Object.entries(filter).every(([label, value]) => one[label] === value),
      )
      for (const currency of ['USD', 'CNY'])
        expect(
          sum(
            rows.map(({ cost }) => parseMoney(cost[currency] ?? '0')),
            0n,
          ),
        ).toBe(parseMoney(total.cost[currency] ?? '0'))
      for (const kind of BILLED_TOKEN_KINDS)
        expect(sum(rows.map(({ tokens }) => tokens[kind]))).toBe(
          sum(chosen.map(({ tokens }) => tokens[kind])),
        )
      const entries = chosen.flatMap((one) => (isShared ? sharedOf(one) : one).profile ?? [])
      for (const { kind, name, tokens } of rows.filter((row) => PART_KINDS.includes(row.kind)))
        expect(sum(Object.values(tokens))).toBe(
          sum(entries.map((one) => (one[0] === kind && one[1] === name ? one[3] : 0))),
        )
      if (filter.session) return
      const usage = await store.inTransaction('read', (opened) =>
        usageReport(opened, { ...query, by: 'model', limit: 1 }, context),
      )
      expect(total).toEqual(usage.total)
    })
    await fc.assert(property, { seed: 6, numRuns: 120 })
    expect(isShared ? {} : store.sums.differences()).toEqual({})
  })

  it('is the same when it has only caught up with new records as when it is read afresh', async () => {
    const { store, add } = await open()
    const [context, cache] = [{ ...settingsWith(), nowMs: 2e12 }, createCache()]
    const profile = (more) =>
      store.inTransaction('read', (opened) => profileReport(opened, {}, { ...context, ...more }))
    for (const [round, client] of ['codex', 'dsh', 'codex'].entries()) {
      const tokens = { input: 900, cacheRead: 510, output: 5 }
      await add([
        factsOf({ client, tokens, profile: [...DEFINITIONS, ['user', null, 'input', 700 + round]] }),
      ])
      expect(await profile({ cache })).toEqual(await profile())
    }
    expect((await profile({ cache })).rows[0]).toMatchObject({ kind: 'user', tokens: { input: 2103 } })
  })

  it("has a step for each of a session's requests, by kind", async () => {
    const { store, add } = await open()
    const tokens = { input: 1000, cacheRead: 510, output: 0 }
    await add([
      factsOf({ session: 's', turn: 1, tokens, profile: [...DEFINITIONS, ['user', null, 'input', 400]] }),
      factsOf({
        at: '2026-09-14T12:01Z',
        session: 'c',
        parent: 's',
        turn: 1,
        tokens,
        cacheBreak: { cause: 'tools', lostTokens: 9 },
      }),
    ])
    const { steps } = await store.inTransaction('read', (opened) =>
      timelineReport(opened, { session: 's' }, settingsWith()),
    )
    expect(steps).toMatchObject([
      {
        turn: 1,
        isSubagent: false,
        kinds: {
          tool_definition: { tokens: 510, cost: { USD: '0.00000153' } },
          user: { tokens: 400 },
          unknown: { tokens: 600 },
        },
      },
      { isSubagent: true, breakCause: 'tools', kinds: { unknown: { tokens: 1510 } } },
    ])
  })
})

it("a team gets a profile's kinds alone, unless the member has chosen the names", () => {
  const facts = factsOf({
    profile: [
      ['tool_result', 'read', 'input', 5],
      ['tool_result', 'grep', 'input', 7, 'excess'],
    ],
  })
  expect(sharedOf(facts).profile).toEqual([['tool_result', null, 'input', 12]])
  expect(sharedOf(facts, { toolNames: true }).profile).toEqual(facts.profile)
})
