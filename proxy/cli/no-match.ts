import { ALWAYS } from '../base/zone.ts'
import { FILTERS, type Selection } from '../contract/usage.ts'
import type { Store } from '../ledger/store.ts'
import { type ReportContext, zoneOf } from '../reports/context.ts'
import { withWholeProject } from '../reports/selection.ts'
import { count, printable } from './format.ts'

const MAX_NAMED = 12
const FIRST_STEPS = 'No requests yet. Try "wiremeter run -- claude", "wiremeter serve" or "wiremeter demo".'

/** Says that a selection has no requests, and names what there is. After a loss, an empty ledger is no new one. */
export async function noMatchText(
  store: Store,
  selection: Selection,
  context: ReportContext,
  hasWarnings: boolean,
): Promise<string> {
  const [newest] = await store.requests.page({ ...ALWAYS, order: 'newest', limit: 1 })
  const firstMs = await store.sums.firstRequestFrom(0)
  if (!newest || firstMs === null) return hasWarnings ? 'No requests are in the ledger.' : FIRST_STEPS
  const meant = await withWholeProject(store, selection)
  const given = (['from', 'to', ...FILTERS] as const).filter((name) => selection[name] !== undefined)
  const lines = [`No requests match ${given.map((name) => `--${name} ${selection[name]}`).join(' ')}.`]
  for (const name of FILTERS.filter((filter) => given.includes(filter))) {
    const values = (await store.requests.labelValues(name)).toSorted()
    if (values.includes(meant[name] ?? '')) continue
    const more = values.length > MAX_NAMED ? ` and ${count(values.length - MAX_NAMED)} more` : ''
    lines.push(
      values.length === 0
        ? `No request has a ${name}.`
        : `The ${name}s are ${values.slice(0, MAX_NAMED).join(', ')}${more}.`,
    )
  }
  const zone = zoneOf(selection, context)
  if (lines.length === 1)
    lines.push(
      `The ledger has requests from ${zone.dateAt(firstMs)} to ${zone.dateAt(newest.facts.startedAtMs)}.`,
    )
  return lines.map(printable).join('\n')
}
