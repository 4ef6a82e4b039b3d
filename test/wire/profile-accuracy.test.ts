import { describe, expect, it } from 'vitest'
import { send } from '../support/client.ts'
import { FORMATS } from '../support/frames.ts'
import { hasOracle, trueCounts } from '../support/oracle.ts'
import { judge } from '../support/profile-judge.ts'
import { answering } from '../support/provider.ts'
import { startPair, startProxy } from '../support/proxy.ts'
import { seeded, textsFor } from '../support/texts.ts'

/** Each tool brings one kind of text. */
const TOOLS = { read: 'code', fetch: 'prose', translate: 'chinese', bash: 'log', mcp__shop__orders: 'json' }

/** A step is `{ user }`, or `{ thought, text, calls }` with each call's `id`, `name`, `input` and `result`. */
const WRITERS = {
  chat: (system, tools, steps) => ({
    tools: tools.map((tool) => ({ type: 'function', function: tool })),
    messages: [
      { role: 'system', content: system },
      ...steps.flatMap(({ user, thought, text, calls }) =>
        user
          ? { role: 'user', content: user }
          : [
              {
                role: 'assistant',
                reasoning_content: thought,
                content: text,
                tool_calls: calls.map(({ id, name, input }) => ({
                  id,
                  type: 'function',
                  function: { name, arguments: JSON.stringify(input) },
                })),
              },
              ...calls.map(({ id, result }) => ({ role: 'tool', tool_call_id: id, content: result })),
            ],
      ),
    ],
  }),
  messages: (system, tools, steps) => ({
    system,
    max_tokens: 1000,
    tools: tools.map(({ parameters, ...tool }) => Object.assign(tool, { input_schema: parameters })),
    messages: steps.flatMap(({ user, thought, text, calls }) =>
      user
        ? { role: 'user', content: user }
        : [
            {
              role: 'assistant',
              content: [
                { type: 'thinking', thinking: thought, signature: 's' },
                { type: 'text', text },
                ...calls.map(({ id, name, input }) => ({ type: 'tool_use', id, name, input })),
              ],
            },
            {
              role: 'user',
              content: calls

                .map(({ id, result }) => ({ type: 'tool_result', tool_use_id: id, content: result })),
            },
          ],
    ),
  }),
  responses: (system, tools, steps) => ({
    instructions: system,
    tools: tools.map((tool) => ({ type: 'function', ...tool })),
    input: steps.flatMap(({ user, thought, text, calls }) =>
      user
        ? { role: 'user', content: user }
        : [
            { type: 'reasoning', summary: [], content: [{ type: 'reasoning_text', text: thought }] },
            { role: 'assistant', content: text },
            ...calls.map(({ id, name, input }) => ({
              type: 'function_call',
              call_id: id,
              name,
              arguments: JSON.stringify(input),
            })),
            ...calls.map(({ id, result }) => ({ type: 'function_call_output', call_id: id, output: result })),
          ],
    ),
  }),
}

describe.skipIf(!hasOracle)("judged by DeepSeek's encoder", { timeout: 120_000 }, () => {
  const cases = [1, 2].flatMap((round) =>
    Object.keys(WRITERS).map((protocol, at) => [protocol, round * 10 + at]),
  )
  it.for(cases)(
    'a session on %s with parallel calls, a break, a restart, an edit, a branch and a compaction (%i)',
    async ([protocol, seed]) => {
      const next = seeded(seed)
      const texts = textsFor(next)
      const [countsOf, calls] = [trueCounts(), []]
      const pair = await startPair(async (call) => {
        const counts = await countsOf(protocol, call.json)
        calls.push({ protocol, json: call.json, counts })
        answering({ ...counts, output: 50 })(call)
      })
      let { proxy } = pair
      let system = texts.prose(5000)
      const tools = Object.keys(TOOLS).map((name) => ({
        name,
        description: texts.prose(400 + next(1500)),
        parameters: {
          type: 'object',
          properties: { path: { type: 'string', description: texts.prose(120) }, limit: { type: 'integer' } },
          required: ['path'],
        },
      }))
      let steps = [{ user: texts.chinese(600) }]
      for (let step = 0; step < 20; step++) {
        const body = { model: 'deepseek-flash', ...WRITERS[protocol](system, tools, steps) }
        await send(proxy.url, FORMATS[protocol].path, { body, headers: { 'x-wiremeter-session': 's' } })
        const made = Array.from({ length: 1 + next(3) }, (_, at) => {
          const [name, kind] = Object.entries(TOOLS)[next(5)]
          return {
            id: `call_${step}_${at}`,
            name,
            input: { path: texts.code(40 + next(300)), limit: next(500) },
            result: texts[kind](300 + next(next(4) === 0 ? 16_000 : 4000)),
          }
        })
        steps.push({ thought: texts.prose(100 + next(1200)), text: texts.prose(60 + next(200)), calls: made })
        if (step % 6 === 5) steps.push({ user: texts.prose(200) })
        if (step === 4) system = `Today is Tuesday.\n${system}`
        if (step === 7) {
          await proxy.close()
          proxy = await startProxy({ home: proxy.home, upstream: pair.provider.url })
        }
        if (step === 10) steps[3].calls[0].result = '[Old result cleared]'
        if (step === 12) steps = [...steps.slice(0, 8), { user: texts.chinese(200) }]
        if (step === 15) steps = [{ user: texts.prose(3000) }, ...steps.slice(-2)]
      }
      const { inWrongRow, worstRow } = judge(`${protocol} ${seed}`, calls, (await proxy.ask('profile')).rows)
      expect(inWrongRow).toBeLessThanOrEqual(2)
      expect(worstRow).toBeLessThanOrEqual(6)
    },
  )
})
