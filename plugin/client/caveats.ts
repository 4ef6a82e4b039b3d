import type { Totals } from '../../proxy/contract/api.ts'
import type { Money } from './money.ts'
import type { Text } from './text/en.ts'

export type Counted = Totals & { unmetered?: number }

/** A total's cost, with `~` if it is partly estimated and `+` if it leaves something out. */
export function markedCost(total: Counted, money: Money, t: Text, form: 'brief' | 'exact'): string {
  const amount = money[form](total.cost)
  if (amount === null) return total.unknownTokens >= total.unpricedIn[money.list] ? t.unknown : t.unpriced
  if (total.requests === 0 && total.unmetered) return t.unknown
  const isShort = total.unpricedIn[money.list] + total.unknownTokens + (total.unmetered ?? 0) > 0
  return `${total.estimated > 0 ? '~' : ''}${amount}${isShort ? '+' : ''}`
}

/** The gravest thing to say about a total, in a word or two. */
export function shortCaveat(total: Counted, money: Money, t: Text): string | null {
  const unpriced = total.unpricedIn[money.list]
  if (total.unmetered) return t.short.unmetered(total.unmetered)
  if (unpriced > 0 && total.cost[money.list] !== null) return t.short.unpriced(unpriced)
  return total.estimated > 0 ? t.short.estimated : null
}

export function caveatsOf(total: Counted, money: Money, t: Text): string[] {
  const unpriced = total.unpricedIn[money.list]
  return [
    total.unmetered ? t.notices.unmetered(total.unmetered) : null,
    unpriced > 0 ? t.notices.unpriced(unpriced, money.list) : null,
    total.estimated > 0 ? t.notices.estimated(total.estimated) : null,
    total.unknownTokens > 0 ? t.notices.unknownTokens(total.unknownTokens) : null,
    total.imported > 0 ? t.notices.imported(total.imported) : null,
  ].filter((caveat) => caveat !== null)
}
