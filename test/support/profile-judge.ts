// Sets a profile beside what DeepSeek's own encoder makes of the same prompts.
import { outlineOf } from '../../proxy/wire/prompt/outline.ts'
import { segmentsOf } from '../../proxy/wire/prompt/segments.ts'

/** Flash's prices in billionths of a dollar. */
const [HIT, MISS] = [3, 150]

const keyOf = ({ kind, name }) => `${kind} ${name ?? ''}`

/** The cost of each row, if the hits fall on the first tokens of each prompt. */
function costsOf(prompts) {
  const costs = new Map()
  for (const { hit, parts } of prompts) {
    let hitsLeft = hit
    for (const part of parts) {
      const hits = Math.min(hitsLeft, part.tokens)
      hitsLeft -= hits
      costs.set(keyOf(part), (costs.get(keyOf(part)) ?? 0) + hits * HIT + (part.tokens - hits) * MISS)
    }
  }
  return costs
}

/** The same parts at four characters a token, scaled to the count. That is more than a reader of logs could know. */
function byCharacters({ protocol, json, counts: { hit, miss } }) {
  const segments = segmentsOf(outlineOf(Buffer.from(JSON.stringify(json)), { protocol, model: null }), [])
  // A large result is two segments with one text.
  const sized = segments
    .filter(({ mark }) => mark !== 'excess')
    .map((one) => ({ ...one, tokens: one.text.length / 4 || one.weight }))
  const scale = (hit + miss) / sized.reduce((sum, { tokens }) => sum + tokens, 0)
  return { hit, parts: sized.map((one) => Object.assign(one, { tokens: one.tokens * scale })) }
}

function errorsOf(truth, estimate) {
  const total = [...truth.values()].reduce((sum, cost) => sum + cost)
  const off = (key) => Math.abs((truth.get(key) ?? 0) - (estimate.get(key) ?? 0))
  const all = [...new Set([...truth.keys(), ...estimate.keys()])]
  const large = all.filter((key) => truth.get(key) > 0.03 * total)
  const percent = (share) => Math.round(share * 1000) / 10
  return {
    inWrongRow: percent(all.reduce((sum, key) => sum + off(key), 0) / 2 / total),
    worstRow: percent(Math.max(...large.map((key) => off(key) / truth.get(key)))),
  }
}

/** In percent: how much of the prompts' cost is in a wrong row, and the largest error of a row above 3%. */
export function judge(name, calls, rows) {
  const truth = costsOf(calls.map(({ counts }) => counts))
  const ours = new Map(rows.map((row) => [keyOf(row), row.tokens.cacheRead * HIT + row.tokens.input * MISS]))
  const errors = {
    ours: errorsOf(truth, ours),
    byCharacters: errorsOf(truth, costsOf(calls.map(byCharacters))),
  }
  if (process.env.PROFILE_FIGURES) console.log(name, JSON.stringify(errors))
  return errors.ours
}
