import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { parseGrown } from '../../proxy/wire/prompt/growing-json.ts'
import { send } from '../support/client.ts'
import { wiremeter } from '../support/command.ts'
import { chat, FORMATS, messages, wholeStream } from '../support/frames.ts'
import { everythingIn, tempDirectory, tempHome, writeConfig } from '../support/home.ts'
import { requestOf } from '../support/prompts.ts'
import { answering, SSE } from '../support/provider.ts'
import { metric, startPair, startProxy } from '../support/proxy.ts'

const words = (count, word = 'word') => `${word} `.repeat(count)
const TOOLS = ['read', 'mcp__shop__orders'].map((name) => ({
  name,
  description: words(1000, 'MARKER'),
  schema: { title: 'MARKER' },
}))
const START = {
  model: 'deepseek-flash',
  system: words(500, 'MARKER'),
  tools: TOOLS,
  turns: [{ role: 'user', text: 'MARKER' }],
}
const withStep = (prompt, result) => ({
  ...prompt,
  turns: [
    ...prompt.turns,
    {
      role: 'assistant',
      text: 'MARKER',
      thought: 'MARKER',
      call: { name: 'read', input: { MARKER: 'MARKER' } },
    },
    { role: 'tool', text: result },
  ],
})
const rowOf = ({ rows }, kind, name = null) => rows.find((row) => row.kind === kind && row.name === name)

async function setUp(protocol = 'chat', options) {
  const { proxy, provider } = await startPair(undefined, options)
  const ask = (prompt, counts, content, more) => {
    provider.handle = answering({ output: 10, ...counts }, content)
    const body = { ...requestOf(protocol, prompt), ...more }
    return send(proxy.url, FORMATS[protocol].path, {
      body,
      headers: { 'x-wiremeter-session': 's', 'x-wiremeter-project': 'shop' },
    })
  }
  return { proxy, provider, ask }
}

describe.for(Object.keys(FORMATS))('on %s', (protocol) => {
  it('a result costs a miss, then hits while it is carried, and a miss again after a break', async () => {
    const { proxy, ask } = await setUp(protocol)
    const second = withStep(START, words(20_000))
    const third = withStep(second, 'ok')
    await ask(START, { hit: 0, miss: 5000 })
    await ask(second, { hit: 5000, miss: 20_000 })
    await ask(third, { hit: 25_000, miss: 60 })
    await ask(withStep(third, 'fine'), { hit: 0, miss: 25_120 })
    const profile = await proxy.ask('profile')
    const { tokens } = rowOf(profile, 'tool_result', 'read')
    // The step's 20,000 tokens are the result and about 65 of a call, a few words and the template.
    expect(tokens.cacheRead).toSatisfy((count) => count > 19_900 && count < 19_970)
    expect(tokens.input - 2 * tokens.cacheRead).toSatisfy((rest) => rest >= 0 && rest < 10)
    const definition = rowOf(profile, 'tool_definition', 'mcp__shop__orders')
    expect([definition.server, definition.tokens.input]).toEqual(['shop', definition.tokens.cacheRead])
    expect([profile.rows[0].name, profile.split, rowOf(profile, 'unknown')]).toEqual([
      'read',
      'estimated',
      undefined,
    ])
    // 50,180 misses at 0.15, 30,000 hits at 0.003 and 40 output tokens at 0.6.
    expect(profile.total.cost.USD).toBe('0.007641')
    expect(profile.rows.reduce((sum, { cost }) => sum + Math.round(cost.USD * 1e9), 0)).toBe(7_641_000)
    expect(
      metric(await proxy.metrics(), 'wiremeter_cost_by_kind_total', { kind: 'tool_result', currency: 'USD' }),
    ).toBe(Number(rowOf(profile, 'tool_result', 'read').cost.USD))
    expect(everythingIn(proxy.home.directory)).not.toContain('MARKER')
  })

  it.for([false, true])('the output is split into text and calls, streamed: %s', async (stream) => {
    const { proxy, ask } = await setUp(protocol)
    const content = {
      text: words(100, 'MARKER'),
      tool: { name: 'write', input: { text: words(900, 'MARKER') } },
    }
    await ask(START, { hit: 0, miss: 5000, output: 2000 }, content, { stream })
    const profile = await proxy.ask('profile')
    expect(rowOf(profile, 'tool_call', 'write').tokens.output).toSatisfy(
      (count) => count > 1780 && count < 1830,
    )
    expect(
      rowOf(profile, 'assistant').tokens.output + rowOf(profile, 'tool_call', 'write').tokens.output,
    ).toBe(2000)
    expect(everythingIn(proxy.home.directory)).not.toContain('MARKER')
  })
})

it("reasoning has the provider's count, and an image what the text beside it leaves", async () => {
  const { proxy, provider, ask } = await setUp()
  await ask(START, { hit: 0, miss: 5000, output: 300, reasoning: 280 })
  const image = {
    role: 'user',
    content: [{ type: 'image_url', image_url: { url: 'data:image/png;base64,MARKER' } }],
  }
  const { messages: before } = requestOf('chat', START)
  provider.handle = ({ response }) =>
    response
      .writeHead(200, SSE)
      .end(wholeStream(chat, 'deepseek-flash', { hit: 4992, miss: 3008, output: 1 }))
  await send(proxy.url, chat.path, {
    body: { ...requestOf('chat', START), messages: [...before, image] },
    headers: { 'x-wiremeter-session': 's' },
  })
  const profile = await proxy.ask('profile')
  expect(rowOf(profile, 'reasoning').tokens.output).toBe(280)
  expect(rowOf(profile, 'media').tokens.input).toSatisfy((count) => count > 2990 && count <= 3000)
  expect(everythingIn(proxy.home.directory)).not.toContain('MARKER')
})

it("a search's fee is a row, and so is what it has found", async () => {
  const { proxy, provider } = await startPair()
  const body = messages.body('deepseek-flash', { hit: 0, miss: 9000, output: 5 })
  provider.handle = ({ response }) =>
    response.end(
      JSON.stringify({ ...body, usage: { ...body.usage, server_tool_use: { web_search_requests: 2 } } }),
    )
  await proxy.call({}, { path: messages.path })
  const profile = await proxy.ask('profile')
  expect(rowOf(profile, 'tool_result', 'web_search').tokens.input).toBeGreaterThan(8950)
  expect(profile.rows.reduce((sum, { cost }) => sum + Math.round(cost.USD * 1e9), 0)).toBe(
    Math.round(profile.total.cost.USD * 1e9),
  )
  expect(rowOf(profile, 'use', 'search')).toMatchObject({ tokens: { input: 0 } })
})

it.for([
  ['the provider keeps the history', { previous_response_id: 'r0' }],
  ['the body is too large to hold', { padding: 'x'.repeat(9 * 1024 * 1024) }],
])('a prompt is a row of its own if %s, and its record exact', async ([, more]) => {
  const { proxy, ask } = await setUp('responses')
  await ask(START, { hit: 900, miss: 100 }, undefined, more)
  expect((await proxy.ask('profile')).rows).toMatchObject([
    { kind: 'unknown', tokens: { input: 100, cacheRead: 900, output: 0 }, cost: { USD: '0.0000177' } },
    { kind: 'assistant', tokens: { output: 10 } },
  ])
})

it('under overload prompts go unsplit, and every record stays exact', async () => {
  const { promise: allIn, resolve } = Promise.withResolvers()
  const { proxy, provider } = await startPair(async (call) => {
    if (provider.calls.length === 12) resolve()
    await allIn
    answering({ hit: 0, miss: 1_000_000, output: 0 })(call)
  })
  await Promise.all(
    Array.from({ length: 12 }, () => proxy.call({ messages: [{ role: 'user', content: words(1_500_000) }] })),
  )
  const profile = await proxy.ask('profile')
  expect(profile.total).toMatchObject({ requests: 12, reported: 12, cost: { USD: '1.8' } })
  expect(rowOf(profile, 'unknown').tokens.input).toSatisfy(
    (count) => count >= 4e6 && count < 12e6 && count % 1e6 === 0,
  )
})

it("names are bounded, and what is no tool's name or holds a key is not kept", async () => {
  const { proxy } = await startPair(answering({ hit: 0, miss: 900_000, output: 1 }))
  const names = [
    'MARKER is a secret',
    'x_sk-test-marker',
    ...Array.from({ length: 3000 }, (_, at) => `tool_${at}`),
  ]
  const tools = names.map((name, at) => ({
    type: 'function',
    function: { name, description: words(at < 2 ? 500 : 5) },
  }))
  await proxy.call({ tools }, { headers: { authorization: 'Bearer sk-test-marker' } })
  const definitions = (await proxy.ask('profile')).rows.filter(({ kind }) => kind === 'tool_definition')
  expect(definitions).toHaveLength(400)
  expect(everythingIn(proxy.home.directory)).not.toMatch(/MARKER|sk-test-marker/)
})

it('a new price reprices it, an export carries it, and a deletion takes it along with its names', async () => {
  const { proxy, ask } = await setUp()
  const tools = ['a', 'b', 'c', 'd', 'only_here'].map((name) => ({
    name,
    description: words(200),
    schema: {},
  }))
  await ask({ ...START, tools }, { hit: 1500, miss: 1500 })
  const { rows } = await proxy.ask('profile')

  const [copy, file] = [tempHome(), join(tempDirectory(), 'export.jsonl')]
  const { text } = await proxy.get('/wiremeter/api/export')
  const edited = { ...JSON.parse(text), id: 'edited', session: 'edited', tokens: { input: 7 } }
  writeFileSync(file, text + JSON.stringify(edited))
  await wiremeter(copy, ['import', file])
  const imported = await startProxy({ home: copy })
  expect((await imported.ask('profile?session=s')).rows).toEqual(rows)
  expect((await imported.ask('profile?session=edited')).rows).toMatchObject([
    { kind: 'unknown', tokens: { input: 7 } },
  ])

  writeConfig(proxy.home, {
    prices: [{ model: 'deepseek-flash', currency: 'USD', input: 1e6, cacheRead: 0, output: 0 }],
  })
  const named = async () => rowOf(await proxy.ask('profile'), 'tool_definition', 'only_here')
  const { input } = (await named()).tokens
  await expect.poll(named).toMatchObject({ cost: { USD: String(input), CNY: null } })

  await proxy.post('delete', { project: 'shop', confirm: 1e9 })
  expect((await proxy.ask('profile')).rows).toEqual([])
  await proxy.close()
  expect(everythingIn(proxy.home.directory)).not.toContain('only_here')
})

describe('a body that has grown', () => {
  it('is parsed as JSON.parse would, whatever the body before it was', () => {
    const object = fc.dictionary(
      fc.constantFrom('a', 'b', '__proto__', '"]'),
      fc.oneof(fc.jsonValue(), fc.array(fc.oneof(fc.nat(120), fc.string(), fc.jsonValue()))),
    )
    const text = fc
      .tuple(object, fc.constantFrom(0, 1), fc.nat(4), fc.nat(60))
      .map(([value, indent, damage, at]) => {
        const json = JSON.stringify(value, null, indent)
        return damage === 0 ? json.slice(0, at) + json.slice(at + 1) : json
      })
    const property = fc.property(text, text, (first, second) => {
      let expected = null
      try {
        expected = JSON.stringify(JSON.parse(second))
      } catch {}
      for (const before of [first, second, second.replace(/\d(?=\d)/, '')]) {
        const grown = parseGrown(Buffer.from(second), parseGrown(Buffer.from(before))?.pieces)
        expect(grown && JSON.stringify(grown.value)).toBe(expected)
      }
    })
    return fc.assert(property, { seed: 4, numRuns: 1500 })
  })

  it('keeps the very values that it had before', () => {
    const before = parseGrown(Buffer.from('{"messages":[{"a":1}],"tools":[{"b":2}]}'))
    const { value } = parseGrown(
      Buffer.from('{"messages":[{"a":1},{"c":3}],"tools":[{"b":2}]}'),
      before.pieces,
    )
    expect([
      value.messages[0] === before.value.messages[0],
      value.tools[0] === before.value.tools[0],
    ]).toEqual([true, true])
  })
})
