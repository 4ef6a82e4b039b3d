// Sets the proxy, with everything on, beside a bare pipe. Rounds alternate between the two.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { comparison, measure, median, promptOf, start } from './harness.ts'

const BIN = '../../dist/wiremeter.js'
const ROUNDS = 3
const LOADS = {
  'small calls': { calls: 15_000, atOnce: 32, body: promptOf(1000) },
  "an agent's calls": {
    calls: 96,
    atOnce: 48,
    body: promptOf(400_000),
    headers: { 'x-frames': '500', 'x-gap-ms': '5' },
  },
  '1,000 open streams': {
    calls: 1000,
    atOnce: 1000,
    body: promptOf(1000),
    headers: { 'x-frames': '50', 'x-gap-ms': '100' },
  },
}

const provider = await start('provider.ts')
const home = mkdtempSync(join(tmpdir(), 'wiremeter-bench-'))
const startProxy = () => start(BIN, ['serve', '--port', '0', '--home', home, '--upstream', provider.url])
const { rows, compare } = comparison('pipe', 'wiremeter')
let callsMetered = 0

async function withBoth(use) {
  const servers = [await start('pipe.js', [provider.url]), await startProxy()]
  const result = await use(servers)
  await Promise.all(servers.map((server) => server.stop()))
  return result
}

/** For each figure, the medians of the pipe and of the proxy. The first round only warms up. */
async function race(work) {
  const rounds = await withBoth(async ([pipe, proxy]) => {
    const results = []
    for (let round = 0; round <= ROUNDS; round++)
      results.push([await measure(pipe, work), await measure(proxy, work)])
    return results.slice(1)
  })
  callsMetered += work.calls * (ROUNDS + 1)
  if (rounds.some(([pipe, proxy]) => pipe.replyBytes !== proxy.replyBytes))
    throw new Error('The proxy changed a reply.')
  return (figure) => [0, 1].map((side) => median(rounds.map((round) => round[side][figure])))
}

const starts = []
for (let round = 0; round < 5; round++) {
  const sample = async (server) => ({ startMs: server.startMs, ...(await delay(1200).then(server.probe)) })
  starts.push(await withBoth((servers) => Promise.all(servers.map(sample))))
}
compare('start, ms', ...[0, 1].map((side) => median(starts.map((round) => round[side].startMs))))
compare('idle memory, MiB', ...[0, 1].map((side) => median(starts.map((round) => round[side].rssMib))))

for (const [name, work] of Object.entries(LOADS)) {
  const medians = await race(work)
  compare(`${name}: CPU per call, µs`, ...medians('cpuUs'))
  compare(`${name}: peak memory, MiB`, ...medians('peakMib'))
}

const single = await race({
  calls: 200,
  atOnce: 1,
  body: promptOf(400_000),
  headers: { 'x-frames': '1', 'x-gap-ms': '1' },
})
compare('one 400 kB call: first byte, ms', ...single('firstByteMs'))

await withBoth(async (servers) => {
  for (const mib of [512, 2048]) {
    const work = { calls: 1, atOnce: 1, body: promptOf(1000), headers: { 'x-mib': String(mib) } }
    compare(
      `a ${mib} MiB reply: peak memory, MiB`,
      (await measure(servers[0], work)).peakMib,
      (await measure(servers[1], work)).peakMib,
    )
    callsMetered++
  }
})
await provider.stop()

const { total } = JSON.parse(
  execFileSync(process.execPath, [
    fileURLToPath(new URL(BIN, import.meta.url)),
    'report',
    '--json',
    '--home',
    home,
  ]),
)
rmSync(home, { recursive: true })
if (total.requests !== callsMetered || total.estimated + total.unpriced > 0)
  throw new Error(`The ledger has ${total.requests} of ${callsMetered} calls.`)
console.log(
  `Node ${process.versions.node}, ${cpus().length} x ${cpus()[0].model}. All ${callsMetered} calls are in the ledger.`,
)
console.table(rows)
