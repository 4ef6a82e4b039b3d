import { FILTERS, type Selection } from '../contract/api.ts'
import type { Facts } from '../contract/record.ts'

/** A search or a scan has no model, and is still a line of the bill. */
const TOOLS = ['search', 'fetch', 'ocr', 'speech', 'files']
const MODEL = `coalesce(model, iif(protocol IN ('${TOOLS.join("', '")}'), protocol, NULL))`

export function modelKeyOf({ model, protocol }: Pick<Facts, 'model' | 'protocol'>): string | null {
  return model ?? (TOOLS.includes(protocol ?? '') ? protocol : null)
}

/** A condition on the columns of `series`. Only the values come from the user. */
export function seriesFilter(selection: Selection): { sql: string; values: (string | null)[] } {
  const named = FILTERS.filter((name) => selection[name] !== undefined || selection.without === name)
  return {
    sql: named.map((name) => `${name === 'model' ? MODEL : name} IS ?`).join(' AND ') || 'true',
    values: named.map((name) => selection[name] ?? null),
  }
}
