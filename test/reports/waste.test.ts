import { describe, expect, it } from 'vitest'
import { isCorrection } from '../../plugin/host/corrections.ts'
import { describeWaste } from '../../proxy/contract/messages/waste-findings.ts'
import { sessionReport } from '../../proxy/reports/session.ts'
import { factsOf, NO_TOKENS } from '../support/facts.ts'
import { settingsWith, tempHome } from '../support/home.ts'
import { turnNote } from '../support/session-seed.ts'
import { openStore } from '../support/store.ts'

// The labels of all examples here are model-labelled.

const AT = '2026-09-14T12:00Z'
// USD 0.00054 off-peak.
const step = (rest) => ({
  purpose: 'chat',
  ...rest,
  tokens: { input: 1000, cacheRead: 30_000, output: 500, ...rest?.tokens },
})
const rejected = step({ outcome: 'error', status: 503, billable: false, usage: 'none', tokens: NO_TOKENS })

async function flagsOf(calls, notes = []) {
  const store = openStore(tempHome())
  store.add(
    calls.map((call, index) =>
      factsOf({ session: 's', turn: 1, startedAtMs: Date.parse(AT) + index, ...call }),
    ),
    notes.map(({ session = 's', turn = 1, ...counts }) => turnNote(session, turn, AT, counts)),
  )
  const [{ waste }] = (
    await sessionReport(store, { session: 's' }, { ...settingsWith(), nowMs: Date.parse(AT) })
  ).tasks
  return waste.map((flag) => [describeWaste(flag, 'en'), flag.cost?.USD ?? null])
}

describe('waste', async () => {
  it.each([
    ['tool errors', [step()], [{ toolCalls: 5, toolErrors: 2 }], '2 of 5 tool calls failed.', null],
    [
      "a subagent's tool errors",
      [step(), step({ session: 'child', parent: 's' })],
      [{ toolCalls: 1 }, { session: 'child', turn: 7, toolCalls: 3, toolErrors: 1 }],
      '1 of 4 tool calls failed.',
      null,
    ],
    [
      'a free retry',
      [rejected, step()],
      [{ retries: 1 }],
      'A model call failed and had to be tried again.',
      null,
    ],
    [
      'a billed retry, outside DSH',
      [step({ outcome: 'truncated' }), step()],
      [],
      'A model call failed and had to be tried again.',
      '0.00054',
    ],
    [
      'repeats',
      [step()],
      [{ toolCalls: 4, repeats: 2 }],
      '2 tool calls repeated an earlier one and got the same result.',
      null,
    ],
    [
      'a tiny output',
      [step({ tokens: { input: 120_000, output: 8 } })],
      [],
      '120,000 uncached tokens went in for 8 that came out.',
      '0.018',
    ],
    [
      'a correction',
      [step(), step()],
      [{}, { turn: 2, corrects: true }],
      'The next message had to correct this turn.',
      '0.00108',
    ],
    ['a cancel', [step(), step({ outcome: 'cancelled' })], [], 'A reply was cancelled.', '0.00054'],
    [
      'the token limit',
      [step({ finish: 'length' }), step({ finish: 'max_tokens' })],
      [],
      '2 replies were cut at the token limit.',
      '0.00108',
    ],
    [
      'a cache break, and not its tokens again',
      [
        step({
          tokens: { input: 100_500, output: 9 },
          cacheBreak: { cause: 'history', lostTokens: 100_000, message: 3 },
        }),
      ],
      [],
      'History edited (message 4): 100,000 tokens missed the cache.',
      '0.0147',
    ],
    [
      'a cancel on a model without a price',
      [step({ outcome: 'cancelled', model: 'acme' })],
      [],
      'A reply was cancelled.',
      null,
    ],
  ])('is found in %s', async (_name, calls, notes, sentence, usd) => {
    expect(await flagsOf(calls, notes)).toEqual([[sentence, usd]])
  })

  it.each([
    ['a greeting to a cold agent', [step({ tokens: { input: 22_000, cacheRead: 0, output: 12 } })], []],
    ['a long cached history and a short answer', [step({ tokens: { cacheRead: 600_000, output: 3 } })], []],
    [
      'reading much and writing much',
      [step({ tokens: { input: 90_000, output: 60 } }), step({ tokens: { output: 2000 } })],
      [],
    ],
    ['one check that is run twice', [step()], [{ toolCalls: 12, repeats: 1 }]],
    [
      'a title that is cut or cancelled',
      [step(), step({ purpose: 'title', finish: 'max_tokens', outcome: 'cancelled' })],
      [],
    ],
    [
      'a search that returns many pages',
      [step(), step({ purpose: 'search', tokens: { input: 200_000, output: 40 } })],
      [],
    ],
    ['a turn that itself corrects another', [step()], [{ corrects: true }]],
  ])('is not found in %s', async (_name, calls, notes) => {
    expect(await flagsOf(calls, notes)).toEqual([])
  })
})

describe('a correction', () => {
  it.each([
    "No, that's the wrong file.",
    'no, I meant the cart total',
    'That’s not what I asked for',
    'Wrong. Use the staging database.',
    'You broke the build',
    "I didn't ask you to touch the tests",
    'Undo that, please',
    "It still doesn't work",
    'Tests are still failing',
    'Why did you delete my comments?',
    'I told you to keep the old API',
    '不对，应该改购物车的合计',
    '你理解错了，我要的是按月统计',
    '这不是我想要的',
    '还是报错',
    '我没让你改测试',
    '撤销刚才的修改',
    '你怎么把注释删了',
  ])('is heard in: %s', (message) => expect(isCorrection(message)).toBe(true))

  it.each([
    'Now add a test for it',
    'No problem, go on',
    'No, thanks',
    'Nothing else for today.',
    'The cart total is wrong when a coupon applies. Why?',
    'Find out what is wrong with the login page',
    'Add an undo button to the editor',
    'Wrong passwords should lock the account',
    'Check whether it is wrong to cache this',
    'Write a migration to revert the schema',
    '继续',
    '不错，再加一个测试',
    '不对外开放这个接口',
    '看看登录页哪里不对',
    '用 Redis 还是 Postgres 更好？',
    '给编辑器加一个撤销按钮',
    '是不是可以合并这两个函数？',
  ])('is not heard in: %s', (message) => expect(isCorrection(message)).toBe(false))
})
