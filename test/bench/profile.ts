// The profile's price: the work for one step of a conversation, bytes on disk, and queries on a million records.
import { statSync } from 'node:fs'
import { readBody } from '../../proxy/wire/clients/read-body.ts'
import { cleanUp } from '../support/cleanup.ts'
import { serve } from '../support/command.ts'
import { factsOf } from '../support/facts.ts'
import { tempHome } from '../support/home.ts'
import { openStore } from '../support/store.ts'
import { conversation, median, timed } from './harness.ts'
import { history } from './history.ts'

const figures = {}

for (const bytes of [40_000, 400_000, 4_000_000]) {
  const next = conversation(bytes)
  const times = []
  for (let step = 0; step < 60; step++) {
    const body = next()
    const read = await timed(() =>
      readBody({ body, protocol: 'messages', model: null, agent: 'dsh', scope: String(bytes) }),
    )
    times.push([read, await timed(() => JSON.parse(body))])
  }
  const [read, parse] = [0, 1].map((side) => median(times.slice(20).map((pair) => pair[side])))
  figures[`a step of 3 kB in ${bytes / 1000} kB, ms`] = read
  figures[`the same, in parses of that body (${bytes / 1000} kB)`] = read / parse
}

/** An agent with 60 tools, of which a session uses eight. */
function profileOf(index, { input, cacheRead, output }) {
  const share = (total, parts) => Math.max(Math.floor(total / parts) - (index % 7), 1)
  const [billedAs, prompt] = cacheRead > 0 ? ['cacheRead', cacheRead] : ['input', input / 2]
  const definitions = Array.from({ length: cacheRead > 0 ? 60 : 0 }, (_, at) => [
    'tool_definition',
    `tool_${at}`,
    billedAs,
    100 + at + (Math.floor(index / 3000) % 10),
  ])
  const carried = [
    ...['template', 'system', 'user', 'assistant', 'reasoning'].map((kind) => [kind, null]),
    ...Array.from({ length: 8 }, (_, at) =>
      ['tool_call', 'tool_result'].map((kind) => [kind, `tool_${at}`]),
    ).flat(),
  ]
  const tool = `tool_${index % 8}`
  return [
    ...definitions,
    ...carried.map(([kind, name]) => [kind, name, billedAs, share(prompt, 30)]),
    ...[
      ['template', null],
      ['tool_call', tool],
      ['tool_result', tool],
    ].map(([kind, name]) => [kind, name, 'input', share(input, 6)]),
    ...[
      ['reasoning', null],
      ['assistant', null],
      ['tool_call', tool],
    ].map(([kind, name]) => [kind, name, 'output', share(output, 3)]),
  ]
}

const RECORDS = 1_000_000
const home = tempHome({ timezone: 'Asia/Shanghai' })
const store = openStore(home)
let [batch, index] = [[], 0]
for (const { startedAt: at, ...line } of history(RECORDS)) {
  batch.push(factsOf({ ...line, at, client: 'dsh', profile: profileOf(index++, line.tokens) }))
  if (batch.length === 5000) store.add(batch.splice(0))
}
store.emptyLog()
figures['bytes a record'] = statSync(home.ledger).size / RECORDS

const proxy = await serve(home, 'http://127.0.0.1:9')
await proxy.usage('from=today')
for (const query of [
  'profile?from=30d',
  'profile',
  'profile?session=session-1000',
  'advice?from=30d',
  'advice',
  'timeline?session=session-1000',
]) {
  const times = []
  for (let round = 0; round < 6; round++)
    times.push(await timed(async () => (await proxy.get(`/wiremeter/api/${query}`)).json.warnings.length))
  figures[`${query}, first, ms`] = times[0]
  figures[`${query}, later, ms`] = median(times.slice(1))
}
await cleanUp()
console.table(
  Object.fromEntries(Object.entries(figures).map(([name, figure]) => [name, Number(figure.toPrecision(3))])),
)
