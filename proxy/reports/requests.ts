import type { Range, RequestsPage, RequestsQuery } from '../contract/api.ts'
import type { RequestRecord } from '../contract/record.ts'
import type { PageQuery } from '../ledger/request-reader.ts'
import type { Store } from '../ledger/store.ts'
import { recordOf } from '../pricing/cost.ts'
import { intervalOf } from '../time/zone.ts'
import { type Lens, zoneOf } from './lens.ts'

const EXPORT_PAGE = 1000

export function requestsPage(store: Store, query: RequestsQuery, lens: Lens): RequestsPage {
  const [startedAtMs, seq] = query.cursor?.split('_').map(Number) ?? []
  const after = startedAtMs === undefined || seq === undefined ? undefined : { startedAtMs, seq }
  const interval = intervalOf(query, zoneOf(query, lens))
  const found = store.requests.page({
    ...interval,
    session: query.session,
    order: 'newest',
    after,
    limit: query.limit + 1,
  })
  const page = found.slice(0, query.limit)
  const last = page.at(-1)
  return {
    requests: page.map(({ facts }) => recordOf(facts, lens.prices)),
    next: last && found.length > page.length ? `${last.facts.startedAtMs}_${last.seq}` : null,
  }
}

/** Oldest first, a page at a time, so that a slow reader holds no transaction open. */
export function* allRequests(store: Store, range: Range, lens: Lens): Generator<RequestRecord> {
  const query: PageQuery = { ...intervalOf(range, zoneOf(range, lens)), order: 'oldest', limit: EXPORT_PAGE }
  for (let page = store.requests.page(query); page.length > 0; page = store.requests.page(query)) {
    for (const { seq, facts } of page) {
      query.after = { startedAtMs: facts.startedAtMs, seq }
      yield recordOf(facts, lens.prices)
    }
  }
}
