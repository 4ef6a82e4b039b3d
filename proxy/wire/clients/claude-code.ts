import { type Client, endsByAsking, firstCapture, isSearch, textsOf } from './client.ts'

/** Older versions have it in an `<env>` block. */
const FOLDER =
  /^(?:# Environment\n(?:You have been invoked.*\n)? - Primary working|<env>\nWorking) directory: (.+)$/m

export const claudeCode: Client = {
  name: 'claude-code',
  userAgent: /^claude-(cli|code)\//,

  inHeaders(header) {
    const root = header('x-claude-code-session-id')
    // A subagent has the session id of the agent at the top, and an id of its own beside it.
    const sessionOf = (agent: string | null) => (root && agent ? `${root}:${agent}` : root)
    const agent = header('x-claude-code-agent-id')
    return {
      session: sessionOf(agent),
      parent: agent && sessionOf(header('x-claude-code-parent-agent-id')),
      // These two come only with CLAUDE_CODE_GATEWAY_HINT_HEADERS.
      turnId: header('x-claude-code-prompt-id'),
      purpose: header('x-claude-code-request-class') === 'compaction' ? 'compaction' : null,
    }
  },

  inBody(outline) {
    const system = textsOf(outline, 'system')
    const project = firstCapture(system, FOLDER)
    if (endsByAsking(outline, 'CRITICAL: Respond with TEXT ONLY')) return { project, purpose: 'compaction' }
    if (isSearch(outline)) return { purpose: 'search' }
    if (outline.tools.length > 0 || project !== null) return { project }
    if (system.some((text) => text.startsWith('You are naming a coding session'))) return { purpose: 'title' }
    // Under its own system prompt and without tools, it has a page summed up or a command judged.
    return {
      purpose: system.some((text) => /^You are (Claude Code|a Claude agent)/.test(text)) ? 'tool' : null,
    }
  },

  ownWords:
    /^\s*(<(system-reminder|local-command-\w+|command-name|task-notification|bash-\w+)>|\[(Request interrupted by user|SUGGESTION MODE|Image[: ])|Stop hook feedback|Base directory for this skill|Continue from where you left off\.|The user stepped away|Tool loaded\.$)/,
  summary: /^This session is being continued from a previous conversation/,
}
