import { type Client, firstCapture, textsOf } from './client.ts'

/** The project's own instructions come later in the same text. */
const FOLDER = /^<env>\n *Working directory: (.+)$/m

export const opencode: Client = {
  name: 'opencode',
  userAgent: /^opencode\//,

  inHeaders: (header) => ({
    session: header('x-opencode-session-id'),
    parent: header('x-opencode-parent-session-id'),
  }),

  inBody(outline) {
    const system = textsOf(outline, 'system', 'developer')
    if (system[0]?.startsWith('You are a title generator')) return { purpose: 'title' }
    if (system[0]?.startsWith('You are a context summarization agent')) return { purpose: 'compaction' }
    return { project: firstCapture(system, FOLDER) }
  },

  ownWords:
    /^(<system-reminder>|What did we do so far\?$|Continue if you have next steps, or stop|Summarize the task tool output above|Attached (image\(s\)|media) from tool result)/,
}
