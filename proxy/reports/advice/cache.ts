import { msg } from '../../contract/messages/index.ts'
import type { BreakCause, CacheBreak } from '../../contract/record.ts'
import { addAmounts, missPremium } from '../../pricing/cost.ts'
import type { ProfiledLine } from '../profiled-line.ts'
import { figure, type Finding, type OfClient, requestsOfAll, tokensOfAll } from './finding.ts'

const MIN_BREAKS = 2
/** A compaction is meant to break the cache, and nothing can be said of a break whose cause is unknown. */
const CAUSES = ['system', 'tools', 'history', 'model', 'effort', 'expired'] as const

/** `newestOf` gives some recent breaks of a cause, which show where it lies. */
export async function recurringBreaks(
  lines: ProfiledLine[],
  newestOf: (cause: BreakCause) => Promise<CacheBreak[]>,
): Promise<Finding[]> {
  const findings: Finding[] = []
  for (const cause of CAUSES) {
    const those = lines.filter(({ series }) => series.breakCause === cause)
    if (requestsOfAll(those) < MIN_BREAKS) continue
    const places = Map.groupBy(await newestOf(cause), ({ tool, message }) => tool ?? message)
    const [place = null] = [...places].toSorted(([, a], [, b]) => b.length - a.length)[0] ?? []
    const text = msg('cache_breaks', {
      count: figure(requestsOfAll(those)),
      cause: msg(`break_${cause}`),
      place:
        place === null
          ? ''
          : typeof place === 'string'
            ? msg('break_at_tool', { tool: place })
            : msg('break_at_message', { number: place + 1 }),
      tokens: figure(those.reduce((sum, { measures }) => sum + measures.lostTokens, 0)),
      step: msg(`mend_${cause}`),
    })
    const saving = addAmounts(those.map(({ measures, tariff }) => missPremium(measures.lostTokens, tariff)))
    findings.push({ text, saving, basis: 'measured' })
  }
  return findings
}

/** What a script's prompts would have saved as hits, had their changing part come last. */
export function changingStart({ client, lines }: OfClient): Finding[] {
  // A break is advised on by its cause.
  const missed = lines
    .filter(({ series }) => series.breakCause === null)
    .map((line) => ({
      line,
      tokens: tokensOfAll(
        line.parts.filter(({ mark, billedAs }) => mark === 'movable' && billedAs === 'input'),
      ),
    }))
    .filter(({ tokens }) => tokens > 0)
  if (requestsOfAll(missed.map(({ line }) => line)) < MIN_BREAKS) return []
  const text = msg('changing_start', {
    client: client || msg('a_script'),
    tokens: figure(missed.reduce((sum, { tokens }) => sum + tokens, 0)),
  })
  return [
    {
      text,
      saving: addAmounts(missed.map(({ line, tokens }) => missPremium(tokens, line.tariff))),
      basis: 'projected',
    },
  ]
}
