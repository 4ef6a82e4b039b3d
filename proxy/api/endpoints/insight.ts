import { createExplainer } from '../../insight/explainer.ts'
import { boughtBy, sessionFindings, wordingIn } from '../../insight/findings.ts'
import { done, type EndpointParts, type Endpoints } from '../endpoints.ts'

export function insightEndpoints(parts: EndpointParts & { timeoutMs: number }): Endpoints {
  const { queries, configuration, onChange } = parts
  const explain = createExplainer(parts)
  return {
    async findings({ session, turn = null }) {
      const report = await queries.ask('session', { session })
      const [wording, bought] = [
        wordingIn('en', configuration),
        await boughtBy(queries, { session, turn: turn ?? undefined }),
      ]
      const text = `${sessionFindings(report, turn, wording)}\n${bought(wording)}`.trimEnd()
      return { text: [...queries.shortfall().map(({ message }) => message), text].join('\n\n') }
    },
    explain: (request, { signal, send }) => explain(request, signal, send),
    'delete-explanation': (task) => queries.ask('setExplanation', [task, null]).then(onChange).then(done),
  }
}
