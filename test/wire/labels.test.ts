import { gzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { nameInUserAgent } from '../../proxy/wire/clients/other.ts'
import { send } from '../support/client.ts'
import { chat, messages, responses } from '../support/frames.ts'
import { answering, sendJson } from '../support/provider.ts'
import { metric, startPair, startProxy } from '../support/proxy.ts'

const TOOLS = [{ type: 'function', function: { name: 'bash', parameters: {} } }]
const user = (content) => ({ role: 'user', content })
const said = { role: 'assistant', content: 'Done.' }
const system = (folder) => ({
  role: 'system',
  content: `You code.\n<env>\n  Working directory: ${folder}\n</env>`,
})
const step = (id, result, command = 'npm test') => [
  {
    role: 'assistant',
    tool_calls: [{ id, function: { name: 'bash', arguments: JSON.stringify({ command }) } }],
  },
  { role: 'tool', tool_call_id: id, content: result },
]
const TITLE = [{ role: 'system', content: 'You are a title generator.' }, user('Hi')]
const OPENCODE = { 'user-agent': 'opencode/1.19.5', 'x-opencode-session-id': 's' }
const SCRIPT = { 'user-agent': 'OpenAI/Python 3.77.0', 'x-wiremeter-session': 's' }

/** Sends conversations one after another, each a second later, and gives their records in that order. */
async function recordsOf(proxy, headers, ...conversations) {
  for (const conversation of conversations) {
    proxy.setTime(new Date(proxy.now() + 1000).toISOString())
    await proxy.call({ messages: conversation, tools: TOOLS }, { headers })
  }
  return (await proxy.records()).slice(0, conversations.length).toReversed()
}
const turnsOf = async (...args) => (await recordsOf(...args)).map(({ turn }) => turn)

it.for([
  ['OpenAI/Python 3.77.0', 'openai-python'],
  ['AsyncAnthropic/Python 1.2.0', 'anthropic-python'],
  ['OpenAI/JS 7.82.1', 'openai-js'],
  ['curl/8.5.0', 'curl'],
  ['Aider/v0.86.1 (linux)', 'aider'],
  ['Mozilla/5.0 (X11; Linux x86_64)', 'browser'],
  ['node', 'node'],
  ['=cmd|calc', null],
  ['', null],
])('the user agent %j names the client %j', ([userAgent, name]) =>
  expect(nameInUserAgent(userAgent)).toBe(name),
)

describe('a turn', () => {
  it('begins with each prompt, also one that is said twice or rewound, and not with a step or a retry', async () => {
    const { proxy } = await startPair()
    const first = [user('Go on')]
    const second = [...first, ...step('a', 'ok'), said, user('Go on')]
    const rewound = [...first, ...step('a', 'ok'), said, user('No, stop')]
    const reminded = [...rewound, ...step('b', 'ok'), user('<system-reminder>Be brief.</system-reminder>')]
    expect(
      await turnsOf(
        proxy,
        SCRIPT,
        first,
        first,
        [...first, ...step('a', 'ok')],
        second,
        second,
        rewound,
        reminded,
      ),
    ).toEqual([1, 1, 1, 2, 2, 3, 3])
  })

  it('counts the prompts that a session had before it came here, and those that another process has had', async () => {
    const { proxy, provider } = await startPair()
    const other = await startProxy({ home: proxy.home, upstream: provider.url, at: '2026-09-14T12:01Z' })
    expect(await turnsOf(proxy, SCRIPT, [user('a'), said, user('b'), said, user('c')])).toEqual([3])
    expect(await turnsOf(other, SCRIPT, [user('d')])).toEqual([4])
    proxy.setTime('2026-09-14T12:02Z')
    expect(await turnsOf(proxy, SCRIPT, [user('e')])).toEqual([5])
  })

  it('stays the same for the retry of a prompt that a restart cut off', async () => {
    const { proxy, provider } = await startPair()
    await turnsOf(proxy, SCRIPT, [user('a')])
    provider.handle = ({ response }) => sendJson(response, {}, 503)
    await turnsOf(proxy, SCRIPT, [user('a'), said, user('b')])
    await proxy.close()
    provider.handle = answering()
    const again = await startProxy({ home: proxy.home, upstream: provider.url, at: '2026-09-14T12:01Z' })
    expect(await turnsOf(again, SCRIPT, [user('a'), said, user('b')], [user('c')])).toEqual([2, 3])
  })

  it("follows Codex's own id, whatever it puts in the user's role", async () => {
    const { proxy } = await startPair()
    for (const [id, ...texts] of [
      ['t1', 'a'],
      ['t1', 'a', '<goal>Go on</goal>'],
      ['t2', 'a'],
    ]) {
      const headers = {
        'user-agent': 'codex_exec/0.177.4',
        'thread-id': 's',
        'x-codex-turn-metadata': JSON.stringify({ turn_id: id }),
      }
      await proxy.call({ messages: undefined, input: texts.map(user) }, { path: responses.path, headers })
    }
    expect((await proxy.records()).map(({ turn }) => turn)).toEqual([2, 1, 1])
  })
})

describe('a project', () => {
  it("is never taken from a tool's result, a user's words or an unknown client's prompt", async () => {
    const { proxy } = await startPair()
    const quoted = system('/decoy').content
    const [ofAgent] = await recordsOf(proxy, OPENCODE, [user(quoted), ...step('a', quoted)])
    const [ofScript] = await recordsOf(proxy, { ...SCRIPT, 'x-wiremeter-session': 't' }, [
      system('/decoy'),
      user('Hi'),
    ])
    expect([ofAgent.project, ofScript.project]).toEqual([null, null])
  })

  it('is found in a large and a packed body, in one spelling and without a key', async () => {
    const { proxy } = await startPair()
    const body = gzipSync(
      JSON.stringify({
        model: 'deepseek-flash',
        messages: [system('/work//sk-test-marker/../a/sk-test-marker/'), user('word '.repeat(400_000))],
      }),
    )
    await send(proxy.url, chat.path, {
      body,
      headers: { ...OPENCODE, 'content-encoding': 'gzip', authorization: 'Bearer sk-test-marker' },
    })
    expect(await proxy.record()).toMatchObject({
      project: expect.stringMatching(/^\/work\/a\/key-\w{6}$/),
      turn: 1,
    })
  })

  it('reaches a title call that was over before its session began, and one that nothing follows is kept', async () => {
    const { proxy, provider } = await startPair()
    await proxy.call({ messages: TITLE }, { headers: OPENCODE })
    await proxy.call({ messages: TITLE }, { headers: { ...OPENCODE, 'x-opencode-session-id': 'alone' } })
    await proxy.call({ messages: [system('/work/shop'), user('Hi')], tools: TOOLS }, { headers: OPENCODE })
    await proxy.close()
    const records = await (await startProxy({ home: proxy.home, upstream: provider.url })).records()
    expect(
      records
        .map(({ session, purpose, project, turn }) => `${session} ${purpose} ${project} ${turn}`)
        .toSorted(),
    ).toEqual(['alone title null null', 's chat /work/shop 1', 's title /work/shop 1'])
  })
})

it('our own headers win over all that an agent says', async () => {
  const { proxy } = await startPair()
  const own = { client: 'ci', session: 'mine', parent: 'above', turn: 7, project: 'other', purpose: 'review' }
  const headers = Object.fromEntries(
    Object.entries(own).map(([name, value]) => [`x-wiremeter-${name}`, value]),
  )
  expect(
    await recordsOf(proxy, { ...OPENCODE, ...headers }, [system('/work/shop'), user('Hi')]),
  ).toMatchObject([own])
})

it("Claude Code's subagents have sessions of their own at any depth, in the turn and the folder that started them", async () => {
  const { proxy } = await startPair()
  const ask = (folder, conversation, more) =>
    proxy.call(
      {
        messages: [
          ...conversation,
          { role: 'system', content: `# Environment\n - Primary working directory: ${folder}` },
        ],
        tools: TOOLS,
      },
      {
        path: messages.path,
        headers: { 'user-agent': 'claude-cli/2.1.358', 'x-claude-code-session-id': 's', ...more },
      },
    )
  await ask('/work/shop', [user('a')])
  await ask('/work/shop/tree', [user('Look')], { 'x-claude-code-agent-id': 'a1' })
  await ask('/work/shop', [user('a'), said, user('b')])
  await ask('/work/shop/tree', [user('Look closer')], {
    'x-claude-code-agent-id': 'a2',
    'x-claude-code-parent-agent-id': 'a1',
  })
  expect((await proxy.records()).toReversed()).toMatchObject(
    [
      ['s', null, 1],
      ['s:a1', 's', 1],
      ['s', null, 2],
      ['s:a2', 's:a1', 1],
    ].map(([session, parent, turn]) => ({ session, parent, turn, project: '/work/shop' })),
  )
})

describe("tools' results", () => {
  it('count once each, and a call as a repeat only if its result is the same too', async () => {
    const { proxy } = await startPair()
    const results = ['3 failed', '1 failed', 'passed', 'passed'].map((text, at) => step(`c${at}`, text))
    const upTo = (count) => [user('Test it'), ...results.slice(0, count).flat()]
    const records = await recordsOf(proxy, SCRIPT, ...[0, 1, 2, 3, 4, 4].map(upTo), [
      ...upTo(4),
      said,
      user('Again'),
      ...step('d', 'passed'),
    ])
    expect(records.map(({ toolResults, toolRepeats }) => `${toolResults} ${toolRepeats}`)).toEqual([
      '0 0',
      '1 0',
      '1 0',
      '1 0',
      '1 1',
      '0 0',
      '1 0',
    ])
  })

  it.for([
    ['Error: ENOENT', 1],
    ['{"error": "no such city"}', 1],
    ['Chunk ID: 5b\nWall time: 0.1 seconds\nProcess exited with code 3\nOutput:\n', 1],
    ['oops\n[exit code: 3]', 1],
    [
      'Chunk ID: 5b\nWall time: 0.1 seconds\nProcess exited with code 0\nOutput:\nProcess exited with code 3',
      0,
    ],
    ['{"error": null}', 0],
    ['1: throw new Error("Error: x")', 0],
  ])('%j is %i errors', async ([text, toolErrors]) => {
    const { proxy } = await startPair()
    expect(await recordsOf(proxy, SCRIPT, [user('Go'), ...step('a', text)])).toMatchObject([{ toolErrors }])
  })
})

describe('a compaction', () => {
  const long = user('word '.repeat(9000))
  const missing = answering({ hit: 0, miss: 12_000, output: 10 })
  const causes = async (proxy) =>
    (await proxy.records()).toReversed().map(({ purpose, cacheBreak }) => [purpose, cacheBreak?.cause])

  it("is the cause when Codex's call leaves the tools out", async () => {
    const { proxy } = await startPair(missing)
    const ask = (input, tools) =>
      proxy.call(
        { messages: undefined, input, tools },
        { path: responses.path, headers: { 'user-agent': 'codex_exec/0.177.4', 'thread-id': 's' } },
      )
    await ask([long], TOOLS)
    await ask([long, said, user('You are performing a CONTEXT CHECKPOINT COMPACTION.')])
    expect(await causes(proxy)).toEqual([
      ['chat', undefined],
      ['compaction', 'compaction'],
    ])
  })

  it.for([false, true])(
    "is the cause after Claude Code's of a single prompt, with a restart: %s",
    async (restarts) => {
      const { proxy, provider } = await startPair(missing)
      const ask = (to, conversation) =>
        to.call(
          { messages: conversation, tools: TOOLS },
          { path: messages.path, headers: { 'x-claude-code-session-id': 's' } },
        )
      await ask(proxy, [long])
      provider.handle = answering({ hit: 12_000, miss: 900, output: 10 })
      await ask(proxy, [long, said, user('CRITICAL: Respond with TEXT ONLY.')])
      if (restarts) await proxy.close()
      const next = restarts ? await startProxy({ home: proxy.home, upstream: provider.url }) : proxy
      provider.handle = answering({ hit: 0, miss: 3000, output: 10 })
      await ask(next, [user('This session is being continued from a previous conversation.'), user('Go on')])
      expect(await causes(next)).toEqual([
        ['chat', undefined],
        ['compaction', undefined],
        ['chat', 'compaction'],
      ])
    },
  )
})

describe('the client', () => {
  it('can be held to a budget', async () => {
    const budgets = [
      { name: 'none', per: 'day', limit: 0, unit: 'requests', client: 'opencode', action: 'refuse' },
    ]
    const { proxy } = await startPair(undefined, { config: { budgets } })
    const statuses = [OPENCODE, SCRIPT].map(
      async (headers) => (await proxy.call({ messages: TITLE }, { headers })).status,
    )
    expect(await Promise.all(statuses)).toEqual([402, 200])
  })

  it('has a bounded number of series', async () => {
    const { proxy } = await startPair()
    for (let index = 0; index < 40; index++)
      await proxy.call({}, { headers: { 'user-agent': `tool${index}/1` } })
    await proxy.call({}, { headers: OPENCODE })
    await proxy.record(41)
    const text = await proxy.metrics()
    expect(text.match(/^wiremeter_client_requests_total/gm)).toHaveLength(21)
    expect(metric(text, 'wiremeter_client_cost_total', { client: 'opencode', currency: 'USD' })).toBe(
      0.0000477,
    )
    expect(metric(text, 'wiremeter_client_requests_total')).toBe(41)
  })
})
