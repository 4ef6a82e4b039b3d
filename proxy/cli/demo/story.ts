// The made-up session of a coding agent, with some of the habits that the advice is about.
import type { Reply } from './replies.ts'

export interface Step extends Reply {
  /** What the called tool returns. */
  result?: string
}

const lines = (count: number, lineAt: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => lineAt(at + 1)).join('\n')

const tool = (name: string, purpose: string, options: number) => ({
  name,
  description: `${purpose}\n${lines(options, (at) => `Note ${at}: check the arguments first, and say what you expect to find.`)}`,
  input_schema: {
    type: 'object',
    properties: Object.fromEntries(
      Array.from({ length: options }, (_, at) => [
        `option_${at + 1}`,
        { type: 'string', description: 'A simulated option, which may be left out.' },
      ]),
    ),
  },
})

/** Nothing ever calls the MCP server "tracker". */
export const TOOLS = [
  tool('read', 'Reads a file.', 5),
  tool('grep', 'Searches files.', 7),
  tool('edit', 'Replaces text in a file.', 6),
  tool('bash', 'Runs a command.', 12),
  tool('mcp__docs__search', 'Searches the documentation.', 6),
  ...['issue', 'comment', 'label', 'sprint'].flatMap((thing) => [
    tool(`mcp__tracker__create_${thing}`, `Creates one ${thing}.`, 14),
    tool(`mcp__tracker__list_${thing}s`, `Lists each ${thing}.`, 9),
  ]),
]

/** The branch stands in the system prompt, so a new branch breaks the cache. */
export const systemPrompt = (branch: string) =>
  `You are a simulated coding agent, on the branch ${branch}.\n${lines(70, (at) => `Rule ${at}: read the code before you change it, and keep each change small.`)}`

const CART = lines(130, (at) => `${at}\t  total += round(items[${at}].price * items[${at}].count)`)
const TEST_LOG = lines(420, (at) => `PASS test/shop/case-${at}.test.ts (${(at * 37) % 90} ms)`)
const readCart = { call: { name: 'read', input: { path: 'src/cart.ts' } }, result: CART }

export const TURNS: { prompt: string; branch: string; steps: Step[] }[] = [
  {
    prompt: 'Why is the cart total off by a cent?',
    branch: 'main',
    steps: [
      {
        reasoning: 'A cent too much suggests rounding. I should find where the total is added up.',
        call: { name: 'grep', input: { pattern: 'total' } },
        result: lines(24, (at) => `src/cart.ts:${at * 5}: total += round(price * count)`),
      },
      { reasoning: 'All of the matches are in one file, so I will read that.', ...readCart },
      {
        reasoning: 'Three lines of 0.335 become 0.34 each, which makes 1.02. Their true sum rounds to 1.01.',
        text: 'Each line is rounded before the sum, so the errors add up.',
      },
    ],
  },
  {
    prompt: 'Fix it, and run the tests.',
    branch: 'main',
    steps: [
      {
        reasoning: 'The shop may have a rule about rounding, which I should look up first.',
        call: { name: 'mcp__docs__search', input: { query: 'rounding' } },
        result: lines(18, (at) => `Section ${at}: amounts are kept in whole cents, and rounded once.`),
      },
      { reasoning: 'I will look at the file again before I edit it.', ...readCart },
      {
        call: { name: 'edit', input: { path: 'src/cart.ts', old: 'total += round(', new: 'total += (' } },
        result: 'Edited src/cart.ts.',
      },
      { text: 'Now the tests.', call: { name: 'bash', input: { command: 'npm test' } }, result: TEST_LOG },
      { text: 'The total is now rounded once, after the sum, and all 420 tests pass.' },
    ],
  },
  {
    prompt: 'I have made a branch. Commit the fix.',
    branch: 'fix-rounding',
    steps: [
      {
        reasoning: 'Only one file has changed, so one commit will do.',
        call: { name: 'bash', input: { command: 'git commit -am "Round the total once"' } },
        result: '1 file changed',
      },
      { text: 'The fix is committed on fix-rounding.' },
    ],
  },
]
