// Joins a profile's rows into the parts that the list and the icicle show.
import { KIND_NAMES, partName } from '../../../proxy/contract/messages/part-names.ts'
import type { RowKind } from '../../../proxy/contract/part-kinds.ts'
import type { ProfileRow } from '../../../proxy/contract/profile.ts'
import type { Cost } from '../../../proxy/contract/record.ts'
import { totalTokens } from '../format.ts'
import type { MoneyFormat } from '../money.ts'
import type { Text } from '../text/en.ts'

export interface Share {
  tokens: number
  cost: Cost
}

export interface Part extends Share {
  kind: RowKind
  /** No two neighbours have the same. */
  label: string
  /** Dearest first. */
  inner: Part[]
}

/** Twelve decimals drop the noise of a float, and keep more digits than an estimate is shown with. */
export const decimalOf = (amount: number) => amount.toFixed(12)

/** A cost that none of them has stays unknown. */
export function sumOf(shares: Share[]): Share {
  const inList = (list: keyof Cost) => {
    const known = shares.flatMap(({ cost }) => cost[list] ?? [])
    return known.length === 0 ? null : decimalOf(known.reduce((sum, amount) => sum + Number(amount), 0))
  }
  return {
    tokens: shares.reduce((sum, { tokens }) => sum + tokens, 0),
    cost: { USD: inList('USD'), CNY: inList('CNY') },
  }
}

type Labeller = (row: ProfileRow) => string | null

/** Each labeller makes one level. A part whose rows all lack a label at the next level has no inner parts. */
function nested(rows: ProfileRow[], [labelOf, ...deeper]: Labeller[], money: MoneyFormat, t: Text): Part[] {
  if (!labelOf || rows.every((row) => labelOf(row) === null)) return []
  const groups = new Map<string, { kind: RowKind; own: ProfileRow[] }>()
  for (const row of rows) {
    const label = labelOf(row) ?? t.profile.unnamed
    const group = groups.get(label) ?? { kind: row.kind, own: [] }
    group.own.push(row)
    groups.set(label, group)
  }
  return Array.from(groups, ([label, { kind, own }]) => ({
    kind,
    label,
    inner: nested(own, deeper, money, t),
    ...sumOf(own.map(({ tokens, cost }) => ({ tokens: totalTokens(tokens) ?? 0, cost }))),
  })).toSorted((a, b) => money.size(b.cost) - money.size(a.cost) || b.tokens - a.tokens)
}

/** An MCP server's tools go together, and so do the client's own definitions, since each alone is small. */
function familyOf({ kind, name, server }: ProfileRow, t: Text): string | null {
  if (server !== null) return t.profile.server(server)
  return kind === 'tool_definition' && name !== null ? t.profile.builtIn : null
}

function toolLevels(t: Text): [group: Labeller, member: Labeller] {
  // A server's name stands above its tools already.
  const shortName = ({ name }: ProfileRow) => name?.replace(/^mcp__.+?(__|::)(?=.)/, '') ?? null
  // A fee is named for what was used, which has a word in each language.
  const uses: Record<string, string | undefined> = t.kinds
  const ownName = ({ kind, name }: ProfileRow) => (kind === 'use' ? (uses[name ?? ''] ?? name) : name)
  return [(row) => familyOf(row, t) ?? ownName(row), (row) => familyOf(row, t) && shortName(row)]
}

/** "Tool results: read", "Reasoning", and so on. A server opens to its tools. */
export function rankedParts(rows: ProfileRow[], money: MoneyFormat, t: Text): Part[] {
  const [group, member] = toolLevels(t)
  return nested(rows, [(row) => partName({ kind: row.kind, name: group(row) }, t.language), member], money, t)
}

/** From kind to server to tool. */
export function partTree(rows: ProfileRow[], money: MoneyFormat, t: Text): Part[] {
  return nested(rows, [({ kind }) => KIND_NAMES[t.language][kind], ...toolLevels(t)], money, t)
}
