import { BILLED_TOKEN_KINDS } from '../contract/part-kinds.ts'
import type { ProfileRow } from '../contract/profile.ts'
import { perCurrency } from '../contract/record.ts'
import { addAmounts, costOf } from '../pricing/cost.ts'
import { parseMoney } from '../pricing/money.ts'
import { dearestFirst } from './profile.ts'

const amountsOf = ({ cost }: ProfileRow) =>
  perCurrency((currency) => (cost[currency] === null ? null : parseMoney(cost[currency])))

/** Joins the rows of one kind that `nameOf` names alike. Dearest first. */
export function rolledUp(
  rows: ProfileRow[],
  nameOf: (row: ProfileRow) => string | null,
): (ProfileRow & { members: ProfileRow[] })[] {
  const groups = Map.groupBy(rows, (row) => `${row.kind} ${nameOf(row) ?? ''}`).values()
  return Array.from(groups)
    .flatMap(([first, ...others]) => {
      if (!first) return []
      const [members, tokens] = [[first, ...others], { ...first.tokens }]
      for (const other of others) for (const kind of BILLED_TOKEN_KINDS) tokens[kind] += other.tokens[kind]
      return {
        ...first,
        name: nameOf(first),
        tokens,
        cost: costOf(addAmounts(members.map(amountsOf))),
        members,
      }
    })
    .toSorted((a, b) => dearestFirst(amountsOf(a), amountsOf(b)))
}

export const toolOrServer = ({ name, server }: ProfileRow) =>
  server === null ? name : `MCP server ${server}`

/** A short list: the client's own definitions are one row, since each alone is small, and so is each MCP server. */
export function topRows(rows: ProfileRow[], count: number): ProfileRow[] {
  return rolledUp(rows, (row) =>
    row.kind === 'tool_definition' && row.server === null ? null : toolOrServer(row),
  ).slice(0, count)
}
