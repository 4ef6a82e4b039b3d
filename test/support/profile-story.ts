import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { agentProvider } from './agent-provider.ts'
import { shiftClock } from './browser.ts'
import { converse, dshFor, firstVisit } from './dsh.ts'
import { prefixCache } from './prefix-cache.ts'
import { startProvider } from './provider.ts'

const FILE_LINES = {
  'cart.ts': 140,
  'prices.ts': 90,
  'invoice.ts': 420,
  'refund.ts': 120,
  'cart.test.ts': 160,
}
const read = (file) => ({ tool: { name: 'read', input: { file_path: file } } })
const grep = (pattern) => ({ tool: { name: 'grep', input: { pattern } } })
const TURNS = {
  'Why is the cart total off by a cent?': [
    grep('items.7.'),
    read('cart.ts'),
    read('prices.ts'),
    { text: 'Each line is rounded before the sum, so the errors add up.' },
  ],
  'Check the other totals': [
    grep('items.12.'),
    read('invoice.ts'),
    read('refund.ts'),
    read('cart.ts'),
    { text: 'Invoices have the same fault, and refunds do not.' },
  ],
  'Which tests cover it?': [
    grep('items.31.'),
    read('cart.test.ts'),
    read('prices.ts'),
    { text: 'None of the tests has a price with half a cent.' },
  ],
}

/** Plays a made-up session of three turns in the real DSH. The cache has expired before the last. */
export async function playProfileStory(page, archive, env) {
  const cache = prefixCache()
  const countsOf = (_call, body) => ({ ...cache.countsOf(body), output: 40 })
  const agent = agentProvider({ title: 'Cart total is wrong', ...TURNS }, { gapMs: 10, countsOf })
  const dsh = dshFor(await startProvider(agent.handle), { env })
  for (const [file, length] of Object.entries(FILE_LINES)) {
    const lines = Array.from({ length }, (_, at) => `total += round(items[${at}].price * count) // ${file}`)
    writeFileSync(join(dsh.workspace, file), lines.join('\n'))
  }
  await dsh.plugin('web', 'add', archive)
  await shiftClock(page, env)
  await firstVisit(page, (await dsh.web()).link, dsh.workspace)
  for (const [at, [prompt, steps]] of Object.entries(TURNS).entries()) {
    if (at === 2) cache.clear()
    await converse(page, prompt, steps.at(-1).text)
  }
}
