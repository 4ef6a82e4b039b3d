import { countOf, objectOf } from '../../proxy/base/json.ts'
import type { Connection } from '../../proxy/contract/plugin.ts'
import type { Tool } from './dsh.ts'
import { askMeter } from './loopback.ts'

const DOWN = 'The meter has no figures at the moment.'

/** Its definition is a part of every prompt, so a change to it would break each user's cache. */
export function explainTool(connection: () => Promise<Connection | null>): Tool {
  return {
    name: 'explain_task',
    description:
      'Get the metered cost, tokens and waste of this session. Use it when asked why something cost so much.',
    parameters: {
      type: 'object',
      properties: { turn: { type: 'integer', description: 'Default: the latest and the dearest turns.' } },
    },
    output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
    async execute(args, { agent, signal }) {
      const meter = await connection()
      if (!meter || !agent) return DOWN
      const query = new URLSearchParams({
        session: agent.session.id,
        turn: String(countOf(objectOf(args).turn) ?? ''),
      })
      const answer = await askMeter(meter, `findings?${query.toString()}`, { signal }).then(
        (response) => response.json(),
        () => null,
      )
      const { text } = objectOf(answer)
      return typeof text === 'string' ? text : DOWN
    },
  }
}
