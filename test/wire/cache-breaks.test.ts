import { describe, expect, it } from 'vitest'
import { send } from '../support/client.ts'
import { chat, FORMATS } from '../support/frames.ts'
import { everythingIn } from '../support/home.ts'
import { prefixCache } from '../support/prefix-cache.ts'
import { answering } from '../support/provider.ts'
import { metric, startPair, startProxy } from '../support/proxy.ts'

const long = (topic, lines = 300) =>
  Array.from({ length: lines }, (_, line) => `${topic} secret ${line}`).join('\n')
const tool = (name, description = long(name, 20)) => ({ name, description })
const START = {
  model: 'deepseek-flash',
  system: `Today is Monday.\n${long('rules')}`,
  tools: ['read', 'write', 'bash'].map((name) => tool(name)),
  history: ['task', 'plan', 'file', 'edit', 'tests'].map((topic) => long(topic)),
}
const next = (prompt, changes = {}) => ({
  ...prompt,
  history: [...prompt.history, 'Done.', 'Go on.'],
  ...changes,
})

/** One prompt in each protocol. The message at `marked` carries a `cache_control`. */
function bodyOf(protocol, { model, system, tools, history, effort, marked, extra }) {
  const schema = { type: 'object' }
  const turns = history.map((text, index) => ({
    role: index % 2 === 0 ? 'user' : 'assistant',
    content: index === marked ? [{ type: 'text', text, cache_control: { type: 'ephemeral' } }] : text,
  }))
  const own = {
    chat: {
      messages: [{ role: 'system', content: system }, ...turns],
      tools: tools.map((entry) => ({ type: 'function', function: { ...entry, parameters: schema } })),
      reasoning_effort: effort,
    },
    messages: {
      system,
      messages: turns,
      tools: tools.map((entry) => ({ ...entry, input_schema: schema })),
      output_config: { effort },
    },
    responses: {
      instructions: system,
      input: turns,
      tools: tools.map((entry) => ({ type: 'function', ...entry, parameters: schema })),
      reasoning: { effort },
    },
  }[protocol]
  return { model, stream: true, ...own, ...extra }
}

async function setUp(protocol = 'chat', options = {}) {
  const cache = prefixCache()
  const counts = []
  const pair = await startPair((call) => {
    counts.push(cache.countsOf(call.json))
    return answering(counts.at(-1))(call)
  }, options)
  const ask = async (prompt, headers = {}, proxy = pair.proxy) => {
    const path = (headers.prefix ?? '') + FORMATS[protocol].path
    await send(proxy.url, path, {
      body: bodyOf(protocol, prompt),
      headers: { 'x-wiremeter-session': 's', ...headers },
    })
    return (await proxy.records())[0].cacheBreak
  }
  return { ...pair, cache, counts, ask }
}

describe.each(Object.keys(FORMATS))('cache breaks on %s', (protocol) => {
  const [read, write, bash] = START.tools
  const edited = next(START).history.with(2, `${long('file')} and more`)
  it.each([
    [
      'a date in the system prompt',
      { system: START.system.replace('Monday', 'Tuesday') },
      { cause: 'system' },
    ],
    [
      'a new tool',
      { tools: [read, tool('grep'), write, bash] },
      { cause: 'tools', tool: 'grep', change: 'added' },
    ],
    ['a dropped tool', { tools: [read, bash] }, { cause: 'tools', tool: 'write', change: 'removed' }],
    ['a dropped last tool', { tools: [read, write] }, { cause: 'tools', tool: 'bash', change: 'removed' }],
    [
      'an edited tool',
      { tools: [read, tool('write', 'New'), bash] },
      { cause: 'tools', tool: 'write', change: 'changed' },
    ],
    ['a tool moved back', { tools: [write, bash, read] }, { cause: 'tools', tool: 'read', change: 'moved' }],
    [
      'a tool moved forward',
      { tools: [bash, read, write] },
      { cause: 'tools', tool: 'bash', change: 'moved' },
    ],
    ['an edited message', { history: edited }, { cause: 'history', message: protocol === 'chat' ? 3 : 2 }],
    ['another model', { model: 'deepseek-v4-pro' }, { cause: 'model' }],
    ['another effort', { effort: 'max' }, { cause: 'effort' }],
    [
      'thinking turned off',
      protocol === 'responses' ? { effort: 'none' } : { extra: { thinking: { type: 'disabled' } } },
      { cause: 'effort' },
    ],
  ])('names %s', async (_name, changes, expected) => {
    const { ask, counts } = await setUp(protocol)
    expect(await ask(START)).toBeNull()
    const changed = next(START, changes)
    const found = await ask(changed)
    const [before, after] = counts.map(({ hit, miss }) => hit + miss)
    expect(found).toMatchObject({
      tool: null,
      message: null,
      ...expected,
      lostTokens: Math.min(before, after),
    })
    expect(await ask(next(changed))).toBeNull()
  })

  it('names an expiry, and how long the conversation was idle', async () => {
    const { ask, cache, proxy } = await setUp(protocol)
    await ask(START)
    cache.clear()
    proxy.setTime('2026-09-14T20:00Z')
    const found = await ask(next(START))
    expect([found.cause, Math.round(found.idleMs / 3_600_000)]).toEqual(['expired', 8])
  })

  it('names a compaction that the client announced, or that kept the newest messages', async () => {
    const { ask } = await setUp(protocol)
    await ask(START)
    expect(await ask(next(START), { 'x-deepseek-harness-compact': '1' })).toBeNull()
    const summarised = { ...START, history: [long('summary', 200)] }
    expect(await ask(summarised)).toMatchObject({ cause: 'compaction' })
    expect(
      await ask(next(summarised, { history: [...summarised.history, 'Done.', long('paste', 900)] })),
    ).toBeNull()

    const other = await setUp(protocol)
    await other.ask(START)
    const kept = { ...START, history: ['A summary', 'Fine.', START.history[4]] }
    expect(await other.ask(kept)).toMatchObject({ cause: 'compaction' })
  })

  it('sees none in a title call, parallel agents, a branch, moved marks, or keys outside the prompt', async () => {
    const { ask, counts } = await setUp(protocol)
    const opening = { ...START, history: [START.history[0]] }
    const twin = { ...START, history: [`${START.history[0]} but only the cart`] }
    const other = { ...START, system: long('reviewer'), history: [long('review')] }
    const prompts = [
      opening,
      { ...opening, system: 'Write a title.', tools: [] },
      { ...START, marked: 4 },
      twin,
      other,
      next(START, {
        marked: 6,
        effort: 'medium',
        extra: { temperature: 0.2, max_tokens: 9, dsh_session_log: 'x' },
      }),
      next(twin),
      next(other),
      { ...START, history: [...START.history, 'Another answer.', long('branch', 900)] },
      next(next(START)),
    ]
    for (const prompt of prompts) expect(await ask(prompt)).toBeNull()
    expect(counts.filter(({ miss }) => miss > 1024).length).toBeGreaterThan(4)
  })

  it('finds the right conversation among several, and names no cause for a miss that changes do not explain', async () => {
    const { ask, cache } = await setUp(protocol)
    const other = { ...START, system: long('reviewer'), tools: [], history: [long('review')] }
    for (const prompt of [START, other]) await ask(prompt)
    expect(await ask(next(START, { tools: [read, write] }))).toMatchObject({ cause: 'tools', tool: 'bash' })
    cache.clear()
    const harmless = { marked: 2, effort: 'xhigh', extra: { temperature: 1 } }
    expect(await ask(next(other, harmless))).toMatchObject({ cause: 'expired' })
  })
})

describe('cache breaks', () => {
  it('have no cause after a restart, in another session, under another user id, or where there is no cache', async () => {
    const { ask, cache, proxy, provider } = await setUp()
    await ask(START)
    cache.clear()
    expect(await ask(next(START), { 'x-wiremeter-session': 'fork' })).toBeNull()
    cache.clear()
    expect(await ask(next(START, { extra: { user_id: 'b' } }))).toBeNull()
    await proxy.close()
    const config = { upstreams: { local: { url: provider.url } } }
    const restarted = await startProxy({ config, upstream: provider.url })
    for (const [prompt, prefix] of [
      [next(START), ''],
      [START, '/u/local'],
      [next(START), '/u/local'],
    ]) {
      cache.clear()
      expect(await ask(prompt, { prefix }, restarted)).toBeNull()
    }
  })

  it('are not seen where the newest part has only not been stored yet', async () => {
    const { ask, provider } = await setUp()
    const grown = next(START, { history: [...START.history, 'Reading.', long('big', 1500)] })
    const replies = [
      [START, 0, 9000],
      [grown, 8960, 7000],
      [next(grown), 8960, 7010],
    ]
    for (const [prompt, hit, miss] of replies) {
      provider.handle = answering({ hit, miss, output: 5 })
      expect(await ask(prompt)).toBeNull()
    }
  })

  it('carry their money into the task, the reports and the metrics, and leave no text behind', async () => {
    const { proxy, provider } = await setUp()
    const headers = { 'x-wiremeter-session': 's', 'x-wiremeter-turn': '1' }
    const replies = [
      [START, 0, 100_000],
      [next(START, { tools: [] }), 20_000, 80_500],
    ]
    for (const [prompt, hit, miss] of replies) {
      provider.handle = answering({ hit, miss, output: 900 })
      await send(proxy.url, chat.path, { body: bodyOf('chat', prompt), headers })
    }
    // 80,000 tokens at 0.15 less 0.003 dollars a million, or at 1 less 0.02 yuan.
    const lost = { cause: 'tools', lostTokens: 80_000, cost: { USD: '0.01176', CNY: '0.0784' } }
    expect((await proxy.record(2)).cacheBreak).toMatchObject(lost)
    expect((await proxy.usage()).total.cacheBreaks).toEqual([{ ...lost, requests: 1 }])
    expect((await proxy.ask('session?session=s')).tasks[0].waste).toMatchObject([
      { kind: 'cacheBreak', ...lost },
    ])
    const scrape = await proxy.metrics()
    expect([
      metric(scrape, 'wiremeter_cache_breaks_total', { cause: 'tools' }),
      metric(scrape, 'wiremeter_cache_break_lost_tokens_total'),
      metric(scrape, 'wiremeter_cache_break_cost_total', { currency: 'USD' }),
    ]).toEqual([1, 80_000, 0.01176])
    expect(everythingIn(proxy.home.directory)).not.toContain('secret')
  })
})

describe('what was not looked at', () => {
  it('is no clean bill: a cache lost over a restart is a break of unknown cause', async () => {
    const { ask, cache, proxy, provider } = await setUp()
    await ask(START)
    await proxy.close()
    cache.clear()
    const later = await startProxy({ home: proxy.home, upstream: provider.url, at: '2026-09-14T20:00Z' })
    expect(await ask(next(START), {}, later)).toMatchObject({
      cause: 'unknown',
      lostTokens: expect.any(Number),
    })
  })

  it('is named in the findings of a client whose history the provider keeps', async () => {
    const { ask, proxy } = await setUp()
    await ask({ ...START, extra: { previous_response_id: 'r0' } })
    const { text } = await proxy.ask('findings?session=s')
    expect([text.includes('No waste'), text]).toEqual([
      false,
      expect.stringMatching(/Not checked.*tool errors, repeated calls/),
    ])
  })
})

it('the encoder is that of the billed model, whatever letters the asked name has', async () => {
  const { ask, provider, cache } = await setUp()
  provider.handle = ({ json, ...call }) =>
    answering(cache.countsOf(json))({ ...call, json: { ...json, model: 'deepseek-flash' } })
  const prompt = { ...START, model: 'my-profile' }
  await ask(prompt)
  cache.clear()
  // Pro would move this message to the top of the prompt.
  const messages = [...bodyOf('chat', next(prompt)).messages, { role: 'system', content: 'A note.' }]
  expect(await ask({ ...prompt, extra: { messages } })).toMatchObject({ cause: 'expired' })
})
