/** A code that begins with `step_` is what the user of one client has to do. */
export const ADVICE = {
  unused_tools: [
    '{what} were never called, and took an average of {tokens} tokens in each of {requests} requests. {step}',
    '{what}从未被调用，却在 {requests} 次请求中平均每次占用 {tokens} 个 token。{step}',
  ],
  tools_of_server: [
    'The {count} tools of the MCP server "{server}"',
    'MCP 服务器“{server}”的 {count} 个工具',
  ],
  these_tools: ['The tools {tools}', '工具 {tools} '],
  step_server_claude_code: [
    'Switch it off under /mcp, or run "claude mcp remove {server}".',
    '请在 /mcp 中关闭它，或运行“claude mcp remove {server}”。',
  ],
  step_server_codex: [
    'Set "enabled = false" under [mcp_servers.{server}] in config.toml.',
    '请在 config.toml 的 [mcp_servers.{server}] 下设置“enabled = false”。',
  ],
  step_server_opencode: [
    'Set "enabled": false for mcp.{server} in opencode.json.',
    '请在 opencode.json 中为 mcp.{server} 设置 "enabled": false。',
  ],
  step_server_dsh: ["Switch off its row under DSH's Plugins.", '请在 DSH 的插件页面关闭它。'],
  step_server_other: ['Leave that server out.', '请去掉这个服务器。'],
  step_tools_claude_code: [
    'List those that you can do without under permissions.deny in settings.json. That can save more, since their instructions go with them.',
    '请把用不到的工具列入 settings.json 的 permissions.deny。相关说明也会一并去掉，因此可能省得更多。',
  ],
  step_tools_codex: [
    'Switch off those that you can do without: see "codex features list", and disabled_tools for an MCP server\'s.',
    '请关闭用不到的工具：见“codex features list”，MCP 工具则用 disabled_tools。',
  ],
  step_tools_opencode: [
    'Set those that you can do without to false under "tools" in opencode.json.',
    '请在 opencode.json 的 "tools" 下把用不到的工具设为 false。',
  ],
  step_tools_dsh: [
    "Switch off those that you can do without under DSH's Plugins.",
    '请在 DSH 的插件页面关闭用不到的工具。',
  ],
  step_tools_other: ['Leave them out of the request.', '请不要在请求中发送它们。'],

  large_results: [
    'Results of {tool} had {tokens} tokens beyond the first {limit} of each, and later requests carried {carried} of them again. {step}',
    '{tool} 的结果中，超出每次前 {limit} 个 token 的部分共 {tokens} 个，之后的请求又携带了 {carried} 个。{step}',
  ],
  step_results_claude_code: [
    'Ask for narrower reads and searches in CLAUDE.md, or lower BASH_MAX_OUTPUT_LENGTH and MAX_MCP_OUTPUT_TOKENS.',
    '请在 CLAUDE.md 中要求缩小读取和搜索的范围，或调低 BASH_MAX_OUTPUT_LENGTH 和 MAX_MCP_OUTPUT_TOKENS。',
  ],
  step_results_codex: [
    'Set "tool_output_token_limit = 2500" in config.toml.',
    '请在 config.toml 中设置“tool_output_token_limit = 2500”。',
  ],
  step_results_opencode: [
    'Set tool_output.max_bytes to 10000 in opencode.json.',
    '请在 opencode.json 中把 tool_output.max_bytes 设为 10000。',
  ],
  step_results_dsh: [
    'Ask for narrower reads and searches in AGENTS.md, or lower maxInlineTokens of the plugin spill-policy.',
    '请在 AGENTS.md 中要求缩小读取和搜索的范围，或调低 spill-policy 插件的 maxInlineTokens。',
  ],
  step_results_other: [
    'Have the tool return less, or one page at a time.',
    '请让该工具少返回一些，或分页返回。',
  ],

  repeated_results: [
    '{tool} fetched {tokens} tokens that the conversation held already, and later requests carried {carried} of them again. {step}',
    '{tool} 重复获取了对话中已有的 {tokens} 个 token，之后的请求又携带了 {carried} 个。{step}',
  ],
  step_repeats_claude_code: [
    'Say in CLAUDE.md that what has not changed need not be read again.',
    '请在 CLAUDE.md 中说明：未改动的内容无需重读。',
  ],
  step_repeats_other: [
    "Say in the agent's instructions, such as AGENTS.md, that what has not changed need not be read again.",
    '请在智能体的说明（如 AGENTS.md）中写明：未改动的内容无需重读。',
  ],

  cache_breaks: [
    'The cache broke {count} times because {cause}{place}, and {tokens} tokens missed it. {step}',
    '缓存失效 {count} 次，原因是{cause}{place}，共 {tokens} 个 token 未命中。{step}',
  ],
  break_at_tool: [', most often at {tool}', '，多数出在 {tool}'],
  break_at_message: [', most often at message {number}', '，多数出在第 {number} 条消息'],
  break_system: ['the system prompt changed', '系统提示词变更'],
  break_tools: ['the tools changed', '工具列表变更'],
  break_history: ['an earlier message was edited', '历史消息被修改'],
  break_model: ['the model changed', '模型变更'],
  break_effort: ['the reasoning effort changed', '推理强度变更'],
  break_expired: ['it had expired', '缓存过期'],
  mend_system: [
    'Keep times, counters and other changing text out of it, and send them in the newest message.',
    '请不要在其中放时间、计数等会变的内容，改放在最新一条消息里。',
  ],
  mend_tools: [
    'Connect every MCP server before a session begins, and keep the tools in one order.',
    '请在会话开始前连好所有 MCP 服务器，并保持工具顺序不变。',
  ],
  mend_history: [
    'Switch off what prunes or rewrites old messages: a hit costs a fiftieth of a miss.',
    '请关闭裁剪或改写旧消息的功能：命中的价格只有未命中的五十分之一。',
  ],
  mend_model: [
    'Stay with one model in a session, or change it when a session begins.',
    '请在一个会话中只用一个模型，或在会话开始时再切换。',
  ],
  mend_effort: ['Stay with one effort in a session.', '请在一个会话中保持推理强度不变。'],
  mend_expired: [
    'After a long pause, start a new session unless you need the old history.',
    '长时间中断后，除非需要旧的历史，否则请新开会话。',
  ],

  changing_start: [
    'The prompts of {client} share nearly everything, but begin with something that changes, so {tokens} shared tokens missed the cache. Put what changes at the end.',
    '{client} 的提示词几乎完全相同，但开头的内容每次都变，因此 {tokens} 个相同的 token 未命中缓存。请把会变的内容放到最后。',
  ],
  a_script: ['a script', '某个脚本'],

  default_model: [
    '{requests} requests asked for {asked} and were billed as Pro, which is the default and may not be your choice. The saving is with the same tokens on Flash. {step}',
    '{requests} 次请求使用 {asked}，按 Pro 计费。这是默认设置，未必是你的选择。节省额按同样的 token 在 Flash 上计算。{step}',
  ],
  step_model_claude_code: [
    'Set ANTHROPIC_MODEL and ANTHROPIC_DEFAULT_OPUS_MODEL to deepseek-flash[1m].',
    '请把 ANTHROPIC_MODEL 和 ANTHROPIC_DEFAULT_OPUS_MODEL 设为 deepseek-flash[1m]。',
  ],
  step_model_opencode: [
    'Set "model": "deepseek/deepseek-flash" in opencode.json.',
    '请在 opencode.json 中设置 "model": "deepseek/deepseek-flash"。',
  ],
  step_model_other: ['Ask for deepseek-flash.', '请改用 deepseek-flash。'],

  much_reasoning: [
    'Reasoning was {percent}% of the cost: {tokens} tokens written, and carried in later requests. The saving is that of no reasoning at all. {step}',
    '推理占费用的 {percent}%：共生成 {tokens} 个 token，并随之后的请求携带。节省额按完全不推理计算。{step}',
  ],
  step_effort_claude_code: [
    'For routine work, begin a session with CLAUDE_CODE_EFFORT_LEVEL=low.',
    '常规工作请用 CLAUDE_CODE_EFFORT_LEVEL=low 开始会话。',
  ],
  step_effort_codex: [
    'For routine work, set model_reasoning_effort to "low".',
    '常规工作请把 model_reasoning_effort 设为 "low"。',
  ],
  step_effort_opencode: [
    'For routine work, begin a session with a lower variant of the model.',
    '常规工作请用该模型较低的 variant 开始会话。',
  ],
  step_effort_dsh: [
    'For routine work, choose a lower effort beside the model when a session begins.',
    '常规工作请在会话开始时，在模型旁选择较低的推理强度。',
  ],
  step_effort_other: [
    'For routine work, send a lower reasoning_effort, or switch thinking off.',
    '常规工作请使用较低的 reasoning_effort，或关闭思考。',
  ],

  peak_hours: [
    '{requests} of {all} requests were made in peak hours. {step}',
    '{all} 次请求中有 {requests} 次在高峰时段。{step}',
  ],
  step_peak_dsh: [
    'For work that can wait, press "Wait for off-peak" in the widget.',
    '可以等待的工作，请在小组件中点“等到空闲时段”。',
  ],
  step_peak_other: [
    'Run work that can wait off-peak: "wiremeter price" shows when that begins.',
    '可以等待的工作请放到空闲时段：“wiremeter price”会显示开始时间。',
  ],

  long_sessions: [
    'Compacting would have paid for its own miss in {count} of the sessions. {session} carried {tokens} tokens through {requests} more requests. {step}',
    '有 {count} 个会话压缩后即可收回未命中的成本。会话 {session} 带着 {tokens} 个 token 又发出了 {requests} 次请求。{step}',
  ],
  step_compact_other: [
    'Use /compact, or begin a new session, when one piece of work is done.',
    '完成一项工作后，请使用 /compact 或新开会话。',
  ],
} as const
