import { factsOf } from './facts.ts'
import { openStore } from './store.ts'

const head = (billedAs) => [
  ['system', null, billedAs, 100_000],
  ['tool_definition', 'read', billedAs, 120_000],
  ['tool_definition', 'bash', billedAs, 80_000],
  ['tool_definition', 'mcp__jira__find', billedAs, 240_000],
  ['tool_definition', 'mcp__jira__make', billedAs, 160_000],
]
const BREAK = { cause: 'system', lostTokens: 700_000, tool: null, change: null, message: null, idleMs: null }

/** A request of DSH's whose counts are those of its profile. */
export function profiledFacts(profile, rest) {
  const tokens = { input: 0, cacheRead: 0, output: 0 }
  for (const [, , billedAs, count] of profile) tokens[billedAs] += count
  return factsOf({ client: 'dsh', purpose: 'chat', tokens, profile, ...rest })
}

/**
 * Session "p" costs USD 0.3288 on Flash off-peak, where a million tokens cost 0.15 as a miss, 0.003 as a hit and 0.60 as output.
 * Its head of 700,000 tokens is missed twice and hit three times, which makes 0.309 a million:
 * 0.0309 for the system prompt, 0.0618 for DSH's tools and 0.1236 for those of "jira", which are never called.
 */
export function profiledSession() {
  const call = (minute, turn, profile, rest) =>
    profiledFacts(profile, { at: `2026-12-29T11:0${minute}Z`, session: 'p', turn, ...rest })
  return [
    call(1, 1, [...head('input'), ['user', null, 'input', 20_000], ['reasoning', null, 'output', 50_000]]),
    call(2, 1, [
      ...head('cacheRead'),
      ['tool_result', 'read', 'input', 100_000],
      ['tool_result', 'read', 'input', 300_000, 'excess'],
      ['assistant', null, 'output', 10_000],
    ]),
    call(3, 2, head('input'), { cacheBreak: BREAK }),
    call(4, 2, head('cacheRead'), { purpose: 'compaction' }),
    call(5, 2, [...head('cacheRead'), ['tool_result', 'bash', 'input', 30_000]]),
    factsOf({
      at: '2026-12-29T11:06Z',
      session: 'p',
      client: 'dsh',
      purpose: '<b>own</b>',
      tokens: { input: 60_000, cacheRead: 0, output: 0 },
    }),
  ]
}

export function homeWith(home, records) {
  openStore(home).add(records)
  return home
}

/** The rows of a ranked list, with those that are opened. */
export const partsIn = (place) =>
  place
    .locator('.wm-part')
    .evaluateAll((rows) =>
      rows.map((row) => Array.from(row.querySelectorAll('span'), (cell) => cell.textContent).join('|')),
    )
