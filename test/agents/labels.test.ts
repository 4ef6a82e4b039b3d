import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { serve, wiremeter } from '../support/command.ts'
import { everythingIn } from '../support/home.ts'
import { freePort } from '../support/tools.ts'
import { DRIVERS } from './drivers.ts'
import { scriptedProvider } from './scripted-provider.ts'
import { canRunAgents, DECOYS, workplace } from './workplace.ts'

const PURPOSES = {
  main: 'chat',
  subagent: 'chat',
  title: 'title',
  compaction: 'compaction',
  search: 'search',
}

/** Flash off-peak: 3, 150 and 600 billionths of a dollar for a hit, a miss and an output token. */
function usdOf(calls) {
  const nano = calls.reduce(
    (sum, { counts }) => sum + 3 * counts.hit + 150 * counts.miss + 600 * counts.output,
    0,
  )
  return (nano / 1e9).toFixed(9).replace(/0+$/, '')
}

/** Two sessions in two folders. `go` runs a command to its end, and `restart` replaces a proxy that is running. */
async function work(driver, provider, { shop, blog }, go, restart) {
  const { shell, delegate, search, fill } = driver
  const inShop = (turn, main, subagent = []) =>
    provider.play({ labels: { project: shop, turn }, main, subagent })
  const same = shell('seq 2500')
  inShop(
    1,
    [
      same,
      same,
      same,
      { name: 'no_such_tool', input: {} },
      shell(`echo '${DECOYS}'`),
      ...(search ? [search] : []),
      ...delegate,
    ],
    [shell('touch ../counted')],
  )
  await go(driver.start('Mend the cart. MARKER'), shop)
  const session = provider.calls[0].headers['x-deepseek-harness-session-id']
  inShop(2, [{ ...shell('echo two'), ...fill }, shell('echo more')])
  await go(driver.resume('Go on', session), shop)
  if (driver.compact) await go(driver.compact, shop)
  await restart?.()
  inShop(3, [shell('echo three')])
  await go(driver.resume('Go on', session), shop)
  provider.play({ labels: { project: blog, turn: 1 } })
  await go(driver.start('Write a post'), blog)
}

async function expectTruth(client, provider, place) {
  const { billed } = provider
  const records = await place.records()
  const recordOf = ({ counts }) => records.find(({ tokens }) => tokens.output === counts.output)
  const sessionIn = (project) =>
    recordOf(billed.find((call) => call.kind === 'main' && call.project === project)).session
  const [shop, blog] = [sessionIn(place.shop), sessionIn(place.blog)]
  const subagent = recordOf(billed.find(({ kind }) => kind === 'subagent')).session
  expect(new Set([shop, blog, subagent, null]).size).toBe(4)
  expect(new Set(billed.map(({ kind }) => kind))).toEqual(
    new Set([
      'main',
      'subagent',
      'compaction',
      ...({ opencode: ['title'], dsh: ['title', 'search'] }[client] ?? []),
    ]),
  )
  expect(billed.map(recordOf)).toMatchObject(
    billed.map(({ kind, project, turn }) => ({
      client,
      project,
      turn,
      purpose: PURPOSES[kind],
      session: kind === 'subagent' ? subagent : project === place.shop ? shop : blog,
      parent: kind === 'subagent' ? shop : null,
    })),
  )
  expect(new Set(records.map(({ cacheBreak }) => cacheBreak?.cause))).not.toContain('tools')

  const ask = async (...args) => JSON.parse((await wiremeter(place.home, [...args, '--json'])).stdout)
  const inShop = billed.filter(({ project }) => project === place.shop)
  expect((await ask('report', '--by', 'client')).rows).toMatchObject([
    { key: client, requests: billed.length, cost: { USD: usdOf(billed) } },
  ])
  expect((await ask('sessions')).sessions).toMatchObject([
    { session: blog, client, project: place.blog, subagents: 0 },
    { session: shop, client, project: place.shop, subagents: 1, total: { cost: { USD: usdOf(inShop) } } },
  ])
  const { tasks, shares } = await ask('session', shop)
  expect(shares.subagents.USD).toBe(usdOf(billed.filter(({ kind }) => kind === 'subagent')))
  expect(tasks).toMatchObject(
    [1, 2, 3].map((turn) => ({ turn, cost: { USD: usdOf(inShop.filter((call) => call.turn === turn)) } })),
  )
  expect(
    tasks.map(({ waste }) => waste.filter(({ kind }) => kind === 'toolErrors' || kind === 'repeats')),
  ).toMatchObject([
    [
      { kind: 'toolErrors', count: 1 },
      { kind: 'repeats', count: 2 },
    ],
    [],
    [],
  ])
  expect(everythingIn(place.home.directory)).not.toMatch(/MARKER|decoy|sk-test-marker/)
  return records
}

describe.skipIf(!canRunAgents).for(Object.keys(DRIVERS))('the real %s', { timeout: 240_000 }, (client) => {
  const driver = DRIVERS[client]

  it('has every label and total right with only its base URL changed, over a restart of the proxy', async () => {
    const [provider, port] = [await scriptedProvider(), await freePort()]
    const place = await workplace([port])
    const startProxy = () => serve(place.home, provider.url, { port, env: place.clock })
    let proxy = await startProxy()
    const env = driver.setUp(place.user, proxy.url)
    const go = async (command, cwd) => expect(await place.start(command, cwd, env)).toMatchObject({ code: 0 })
    await work(driver, provider, place, go, async () => {
      await proxy.stop('SIGKILL')
      proxy = await startProxy()
    })
    await proxy.stop()
    await expectTruth(client, provider, place)
  })

  it('has them right by run, with no file edited, and each receipt has its own calls', async () => {
    const provider = await scriptedProvider()
    const place = await workplace([provider.port])
    const env = driver.setUp(place.user, 'https://api.deepseek.com')
    const receipt = join(place.user, 'receipt.json')
    const runs = new Map()
    await work(driver, provider, place, async (command, cwd) => {
      const before = provider.billed.length
      const result = await place.start(
        place.metered(command, ['--upstream', provider.url, '--receipt', receipt]),
        cwd,
        env,
      )
      const calls = provider.billed.slice(before)
      expect(result).toMatchObject({
        code: 0,
        stderr: expect.stringMatching(new RegExp(`Calls +${calls.length}\n`)),
      })
      const { run, total } = JSON.parse(readFileSync(receipt))
      expect(total).toMatchObject({ requests: calls.length, cost: { USD: usdOf(calls) } })
      runs.set(run, calls.length)
    })
    const records = await expectTruth(client, provider, place)
    expect(
      new Map(
        Array.from(
          Map.groupBy(records, ({ run }) => run),
          ([run, { length }]) => [run, length],
        ),
      ),
    ).toEqual(runs)
  })

  it('is stopped by --max', async () => {
    const provider = await scriptedProvider()
    const place = await workplace([provider.port])
    // Each of these costs USD 0.0073, so the third passes the cap.
    provider.play({
      main: Array.from({ length: 20 }, (_, step) => ({
        ...driver.shell(`echo ${step}`),
        promptTokens: 50_000,
      })),
    })
    const command = place.metered(driver.start('Loop'), [
      '--upstream',
      provider.url,
      '--max',
      '0.02',
      '--currency',
      'USD',
    ])
    const result = await place.start(
      command,
      place.shop,
      driver.setUp(place.user, 'https://api.deepseek.com'),
    )
    expect(result).toMatchObject({
      code: 3,
      stderr: expect.stringContaining(`cap is used up: ${usdOf(provider.billed)} of 0.02 USD`),
    })
    expect(provider.billed.filter(({ kind }) => kind === 'main')).toHaveLength(3)
  })

  it('is held to a budget by project from its first call', async () => {
    const [provider, port] = [await scriptedProvider(), await freePort()]
    const budgets = [
      { name: 'none', per: 'day', limit: 0, currency: 'USD', project: 'shop', action: 'refuse' },
    ]
    const place = await workplace([port], { budgets })
    const proxy = await serve(place.home, provider.url, { port, env: place.clock })
    const env = driver.setUp(place.user, proxy.url)
    expect((await place.start(driver.start('Spend'), place.shop, env)).code).not.toBe(0)
    expect(provider.billed).toEqual([])
    expect(await place.start(driver.start('Spend'), place.blog, env)).toMatchObject({ code: 0 })
  })
})
