import { nameOf, objectOf, parseObject } from '../../base/json.ts'
import { type Client, endsByAsking, firstCapture, textsOf } from './client.ts'

const FOLDER = /^<environment_context>[^]*?<cwd>(.+?)<\/cwd>/
const ENTITIES: Record<string, string | undefined> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" }

export const codex: Client = {
  name: 'codex',
  userAgent: /^codex[\w -]*\//i,

  inHeaders(header) {
    const json = header('x-codex-turn-metadata')
    const turn = objectOf(json && parseObject(json))
    return {
      session: json && (header('thread-id') ?? nameOf(turn.thread_id)),
      parent: header('x-codex-parent-thread-id'),
      turnId: nameOf(turn.root_turn_id ?? turn.turn_id),
      purpose: turn.request_kind === 'compaction' ? 'compaction' : null,
    }
  },

  inBody(outline) {
    const folder = firstCapture(textsOf(outline, 'user'), FOLDER)
    return {
      project: folder?.replace(/&(\w+);/g, (entity, name: string) => ENTITIES[name] ?? entity),
      purpose: endsByAsking(outline, 'You are performing a CONTEXT CHECKPOINT COMPACTION')
        ? 'compaction'
        : null,
    }
  },

  ownWords:
    /^(# AGENTS\.md instructions|<(environment_context|user_instructions|subagent_notification|turn_aborted|user_shell_command|skill|codex_internal_context|recommended_plugins)\b)/,
  summary: /^Another language model started to solve this problem/,
}
