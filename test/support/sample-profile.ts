const ofServer = (server, tools, weight) =>
  tools.map((tool, at) => ['tool_definition', `mcp__${server}__${tool}`, weight - at * 60])

/** Kind, tool and weight of what every prompt begins with. No tool of the server "browser" is ever called. */
const HEAD = [
  ['system', null, 3200],
  ['template', null, 260],
  ...Object.entries({ bash: 1900, subagent: 1500, read: 800, edit: 900, grep: 1100, web_search: 600 }).map(
    (tool) => ['tool_definition', ...tool],
  ),
  ...ofServer('github', ['search_code', 'get_issue', 'create_pull_request', 'list_commits'], 1300),
  ...ofServer('browser', ['navigate', 'click', 'fill_form', 'screenshot', 'evaluate', 'read_console'], 1700),
]
const HEAD_TOKENS = 24_000
const RESULTS = [
  ['tool_result', 'read', 30],
  ['tool_result', 'read', 6, 'repeat'],
  ['tool_result', 'bash', 12],
  ['tool_result', 'bash', 15, 'excess'],
  ['tool_result', 'grep', 9],
  ['tool_result', 'mcp__github__search_code', 11],
  ['tool_result', 'mcp__github__get_issue', 7],
  ['user', null, 4],
]
const WRITTEN = [
  ['assistant', null, 10],
  ['tool_call', 'edit', 12],
  ['tool_call', 'bash', 4],
]

/** The first part gets what the rounding leaves over. */
function spread(tokens, billedAs, parts) {
  const whole = parts.reduce((sum, part) => sum + part[2], 0)
  const counts = parts.map((part) => Math.floor((tokens * part[2]) / whole))
  counts[0] += tokens - counts.reduce((sum, count) => sum + count)
  return parts
    .map(([kind, name, , ...mark], at) => [kind, name, billedAs, counts[at], ...mark])
    .filter((entry) => entry[3] > 0)
}

/** A made-up but plausible split of an agent's request. */
export function sampleProfile({ input, cacheRead, output, reasoning }) {
  const prompt =
    cacheRead === 0
      ? spread(input, 'input', HEAD)
      : [
          ...spread(HEAD_TOKENS, 'cacheRead', HEAD),
          ...spread(cacheRead - HEAD_TOKENS, 'cacheRead', [...RESULTS, ...WRITTEN, ['reasoning', null, 12]]),
          ...spread(input, 'input', RESULTS),
        ]
  return [
    ...prompt,
    ['reasoning', null, 'output', reasoning],
    ...spread(output - reasoning, 'output', WRITTEN),
  ]
}
