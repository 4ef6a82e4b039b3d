// Tools' results of several kinds. The weights were fitted to none of these.
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT } from './command.ts'

/** A generator of numbers from 0 to below a bound, the same for each seed. */
export function seeded(seed) {
  let state = seed * 7919 + 1
  return (bound) => Math.floor(((state = (state * 48_271) % 2_147_483_647) / 2_147_483_647) * bound)
}

const filesOf = (pattern) =>
  globSync(pattern, { cwd: ROOT })
    .toSorted()
    .map((name) => readFileSync(join(ROOT, name), 'utf8'))

export function textsFor(next) {
  const pick = (list) => list[next(list.length)]
  const lines = (length, lineOf) => {
    let text = ''
    while (text.length < length) text += `${lineOf()}\n`
    return text
  }
  const slice = (pattern, length) => {
    const all = filesOf(pattern).join('\n')
    const start = next(Math.max(all.length - length, 1))
    return all.slice(start, start + length).toWellFormed()
  }
  const hex = (digits) => Array.from({ length: digits }, () => next(16).toString(16)).join('')
  return {
    code: (length) => slice('proxy/{base,pricing}/*.ts', length),
    prose: (length) => slice('docs/*.md', length),
    chinese: (length) => slice('README.zh.md', length / 2),
    log: (length) =>
      lines(
        length,
        () =>
          `2027-01-0${1 + next(9)}T1${next(10)}:${10 + next(50)}:0${next(10)}.${next(1000)}Z ${pick(['INFO', 'WARN', 'DEBUG'])} [cart-${next(9)}] ${pick(['GET', 'POST'])} /api/orders/${next(1e6)} took ${next(900)}ms trace=${hex(16)}`,
      ),
    json: (length) =>
      lines(length, () =>
        JSON.stringify({
          id: next(1e5),
          sku: `SKU-${hex(6)}`,
          title: pick(['Blue mug', '保温杯', 'Desk lamp']),
          price: next(1e4) / 100,
          tags: ['home', pick(['sale', 'new'])],
          inStock: next(2) === 1,
        }),
      ),
  }
}
