import { describe, expect, it } from 'vitest'
import { say } from '../../proxy/contract/messages/index.ts'
import { adviceReport } from '../../proxy/reports/advice/advice.ts'
import { wiremeter } from '../support/command.ts'
import { factsOf } from '../support/facts.ts'
import { settingsWith, tempHome } from '../support/home.ts'
import { prefixCache } from '../support/prefix-cache.ts'
import { answering } from '../support/provider.ts'
import { startPair } from '../support/proxy.ts'
import { openStore } from '../support/store.ts'

/** A step of a lean session, with these entries on top. Flash costs 0.15 for a miss, 0.003 for a hit and 0.6 for output. */
function step(more = [], fields = {}) {
  const profile = [
    ['tool_definition', 'read', 'cacheRead', 500],
    ['user', null, 'input', 2000],
    ['tool_call', 'read', 'output', 1000],
    ...more,
  ]
  const countOf = (kind) =>
    profile.reduce((sum, [, , billedAs, tokens]) => sum + (billedAs === kind ? tokens : 0), 0)
  const tokens = Object.fromEntries(['input', 'cacheRead', 'output'].map((kind) => [kind, countOf(kind)]))
  return factsOf({
    session: 's',
    turn: 1,
    purpose: 'chat',
    client: 'claude-code',
    tokens,
    profile,
    ...fields,
  })
}
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at))

/** The same from the stored sums and from the session's single records. */
async function adviceOn(records) {
  const store = openStore(tempHome())
  store.add(records)
  const ask = (query) =>
    store.inTransaction('read', (opened) => adviceReport(opened, query, { ...settingsWith(), nowMs: 2e12 }))
  const { advice } = await ask({})
  expect((await ask({ session: 's' })).advice).toEqual(advice)
  for (const item of advice) expect(say(item, 'zh')).toMatch(/^[^{}]*[\u4e00-\u9fff][^{}]*$/)
  return advice.map(({ code, saving, basis, message }) => [code, saving.USD, basis, message])
}

describe('advice', () => {
  const server = (billedAs) =>
    ['a', 'b'].map((tool) => ['tool_definition', `mcp__jira__${tool}`, billedAs, 5000])

  it('is not given on a lean history, on a trifle, or on too few requests', async () => {
    expect(await adviceOn(times(30, () => step()))).toEqual([])
    expect(await adviceOn(times(30, () => step([['tool_definition', 'rare', 'cacheRead', 5000]])))).toEqual(
      [],
    )
    expect(await adviceOn(times(2, () => step(server('input'))))).toEqual([])
  })

  it('names a server that was never used, and not one of which any tool was', async () => {
    const records = times(10, (at) => step(server(at === 0 ? 'input' : 'cacheRead')))
    expect(await adviceOn(records)).toEqual([
      [
        'unused_tools',
        '0.00177',
        'measured',
        'The 2 tools of the MCP server "jira" were never called, and took an average of 10,000 tokens in each of 10 requests. Switch it off under /mcp, or run "claude mcp remove jira".',
      ],
    ])
    expect(await adviceOn([...records, step([['tool_call', 'mcp__jira__a', 'output', 9]])])).toEqual([
      [
        'unused_tools',
        '0.000885',
        'measured',
        expect.stringMatching(/^The tools mcp__jira__b were never called.*permissions\.deny/),
      ],
    ])
  })

  it("spares a coding agent the tools that it lives by, and names a script's", async () => {
    const idle = ['Bash', 'ToolSearch', 'plan'].map((tool) => ['tool_definition', tool, 'input', 5000])
    const named = async (client) => (await adviceOn(times(10, () => step(idle, { client }))))[0][3]
    expect(await named('claude-code')).toMatch(/^The tools plan were never/)
    expect(await named('python')).toMatch(/^The tools Bash, ToolSearch, plan were never/)
  })

  it('prices the end of large results and repeated ones with all their carrying, dearest first', async () => {
    const results = (billedAs) => [
      ['tool_result', 'read', billedAs, 10_000, 'repeat'],
      ['tool_result', 'read', billedAs, 30_000, 'excess'],
    ]
    expect(
      await adviceOn(times(11, (at) => step(results(at === 0 ? 'input' : 'cacheRead'), { client: 'codex' }))),
    ).toEqual([
      [
        'large_results',
        '0.0054',
        'projected',
        expect.stringMatching(/30,000 tokens beyond.*300,000.*tool_output_token_limit/),
      ],
      ['repeated_results', '0.0018', 'measured', expect.stringContaining('AGENTS.md')],
    ])
  })

  it('gives a cause of cache breaks once it recurs, with its place', async () => {
    const broken = (cause) =>
      step([['user', null, 'input', 20_000]], {
        cacheBreak: { cause, lostTokens: 20_000, tool: 'grep', change: 'moved' },
      })
    expect(
      await adviceOn([
        broken('tools'),
        broken('tools'),
        broken('system'),
        broken('compaction'),
        broken('compaction'),
      ]),
    ).toEqual([
      [
        'cache_breaks',
        '0.00588',
        'measured',
        expect.stringMatching(
          /^The cache broke 2 times because the tools changed, most often at grep, and 40,000/,
        ),
      ],
    ])
  })

  it('prices Pro on Flash only where it may not have been chosen', async () => {
    const onPro = (requestedModel) => [step([], { model: 'deepseek-v4-pro', requestedModel })]
    // 0.003311 on Pro, and 0.0009015 on Flash.
    expect(await adviceOn(onPro('claude-opus-5-6'))).toEqual([
      ['default_model', '0.0024095', 'projected', expect.stringContaining('ANTHROPIC_MODEL')],
    ])
    expect(await adviceOn(onPro('deepseek-v4-pro'))).toEqual([])
  })

  it('names much reasoning, and work in peak hours', async () => {
    expect(
      await adviceOn([step([['reasoning', null, 'output', 4000]], { at: '2026-09-14T02:00Z' })]),
    ).toEqual([
      ['much_reasoning', '0.0048', 'projected', expect.stringMatching(/^Reasoning was 73%/)],
      ['peak_hours', '0.0033015', 'measured', expect.stringMatching(/^1 of 1 requests/)],
    ])
  })

  it('says to compact only where that would have paid for its own miss', async () => {
    const session = (requests) =>
      times(requests, (at) => step(at === 0 ? [] : [['assistant', null, 'cacheRead', 200_000]]))
    expect(await adviceOn(session(20))).toEqual([])
    // After the second request: 156,000 fewer hits in 98 requests, less 202,500 hits, 4,000 output tokens and 44,000 misses.
    expect(await adviceOn(session(100))).toEqual([
      [
        'long_sessions',
        '0.0362565',
        'projected',
        expect.stringContaining('s carried 202,500 tokens through 98'),
      ],
    ])
  })
})

describe('a script', () => {
  const examples = times(700, (at) => `Example ${at} shows how a ticket is sorted.`).join('\n')
  async function run(promptOf) {
    const cache = prefixCache()
    const { proxy } = await startPair(({ json, ...call }) =>
      answering({ ...cache.countsOf(json), output: 5 })({ json, ...call }),
    )
    for (let at = 0; at < 40; at++)
      await proxy.call({ messages: [{ role: 'user', content: promptOf(`Ticket ${at * 7919}.\n`) }] })
    return {
      proxy,
      advice: (await proxy.ask('advice')).advice,
      cost: Number((await proxy.usage()).total.cost.USD),
    }
  }

  it('whose prompts begin with what changes is told so, and saves that much by moving it', async () => {
    const [before, after] = [
      await run((ticket) => `${ticket}${examples}\nSort ${ticket}`),
      await run((ticket) => `${examples}\n${ticket}Sort ${ticket}`),
    ]
    expect([before.advice.map(({ code }) => code), after.advice]).toEqual([['changing_start'], []])
    expect((before.cost - after.cost) / Number(before.advice[0].saving.USD)).toBeCloseTo(1, 1)
    expect((await wiremeter(before.proxy.home, ['advise'])).stdout).toMatch(
      /^What to change, all time\n\n1\. Saves about USD 0\.0\d+\n +The prompts of a script/,
    )
  })
})

it('the terminal shows the profile by kind, server and tool, and the agent gets it with the advice', async () => {
  const { proxy } = await startPair()
  const definitions = ['mcp__jira__a', 'mcp__jira__b', ...'c d e f g h i'.split(' ')].map((name, at) => [
    'tool_definition',
    name,
    'input',
    3000 - 100 * at,
  ])
  openStore(proxy.home).add([
    ...times(5, () => step(definitions)),
    factsOf({ session: 's', tokens: { input: 4000, cacheRead: 0, output: 0 } }),
  ])
  await expect((await wiremeter(proxy.home, ['profile', '--session', 'last'])).stdout).toMatchFileSnapshot(
    '../golden/profile.txt',
  )
  expect((await proxy.ask('findings?session=s&turn=1')).text).toMatch(
    /What the money bought.*\n- Tool definitions: USD [^]*What to change.*\n- The tools c, d/,
  )
  expect(await wiremeter(proxy.home, ['profile', '--turn', '1'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--turn: needs a session'),
  })
  expect((await wiremeter(proxy.home, ['advise', '--client', 'nope'])).stdout).toContain(
    'The clients are claude-code.',
  )
})
