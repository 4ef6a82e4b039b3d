import type { Waste } from '../contract/insight.ts'
import type { Turn } from '../contract/notes.ts'
import { type Facts, perCurrency, type TOOL_COUNTS } from '../contract/record.ts'
import { addAmounts, type Amounts, costOf, isUnpriced, missPremium } from '../pricing/cost.ts'
import type { Priced } from './priced-requests.ts'

/** Running the same check twice is ordinary. */
const MIN_REPEATS = 2
/** An agent's first call has some 20,000 tokens of instructions, and may be answered in a word. */
const LARGE_INPUT = 50_000
const TINY_SHARE = 1 / 200
const LIMIT_FINISHES = new Set(['length', 'max_tokens', 'max_output_tokens', 'MAX_TOKENS'])
/** The user neither asked for these nor waited for them. */
const SIDE_PURPOSES = new Set(['title', 'explain', 'sync'])

export interface Evidence {
  /** In order of time, with those of subagents. */
  requests: Priced[]
  /** What DSH noted of the turn, and of its subagents' turns. */
  turns: Pick<Turn, 'toolCalls' | 'toolErrors' | 'repeats' | 'retries'>[]
  wasCorrected: boolean
}

function costOfAll(parts: Amounts[]) {
  const amounts = addAmounts(parts)
  return isUnpriced(amounts) ? null : costOf(amounts)
}

const hasToolCounts = ({ facts }: Priced) => facts.toolResults !== null
const spentOn = (requests: Priced[]) => costOfAll(requests.map(({ amounts }) => amounts))

export function wasteOf({ requests: all, turns, wasCorrected }: Evidence): Waste[] {
  const requests = all.filter(({ facts }) => !SIDE_PURPOSES.has(facts.purpose ?? ''))
  const noted = (name: keyof Evidence['turns'][number]) => turns.reduce((sum, turn) => sum + turn[name], 0)
  const seen = (name: (typeof TOOL_COUNTS)[number]) =>
    requests.some(hasToolCounts) ? requests.reduce((sum, { facts }) => sum + (facts[name] ?? 0), 0) : null
  const toolResults = seen('toolResults') ?? noted('toolCalls')
  const toolErrors = seen('toolErrors') ?? noted('toolErrors')
  const repeats = seen('toolRepeats') ?? noted('repeats')
  const those = (test: (facts: Facts) => boolean) => requests.filter(({ facts }) => test(facts))
  const retried = retriedAmong(requests)
  const retries = Math.max(noted('retries'), retried.length)
  const cancelled = those(({ outcome, billable }) => outcome === 'cancelled' && billable)
  const cut = those(({ finish }) => LIMIT_FINISHES.has(finish ?? ''))
  const flags: (Waste | false)[] = [
    ...breaksIn(requests),
    toolErrors > 0 && { kind: 'toolErrors', count: toolErrors, calls: toolResults, cost: null },
    retries > 0 && {
      kind: 'retries',
      count: retries,
      cost: spentOn(retried.filter(({ facts }) => facts.billable)),
    },
    repeats >= MIN_REPEATS && { kind: 'repeats', count: repeats, cost: null },
    tinyOutputIn(
      those(
        ({ purpose, usage, outcome }) => purpose !== 'search' && usage === 'reported' && outcome === 'ok',
      ),
    ),
    wasCorrected && { kind: 'corrected', cost: spentOn(requests) },
    cancelled.length > 0 && { kind: 'cancelled', count: cancelled.length, cost: spentOn(cancelled) },
    cut.length > 0 && { kind: 'limit', count: cut.length, cost: spentOn(cut) },
  ]
  return flags.filter((flag) => flag !== false)
}

/** Corrections are seen only by the DSH plugin, tools in a body that was read, and a break in the provider's own counts. */
export function uncheckedIn({ requests, turns }: Evidence): Waste['kind'][] {
  const wasExamined = ({ facts }: Priced) =>
    !facts.billable || (facts.source === 'wire' && facts.tokens.input !== null)
  const chats = requests.filter(({ facts }) => facts.purpose === 'chat')
  // Before records had a client, the plugin counted the tools in its notes.
  const hasNotedTools =
    turns.length > 0 && requests.every(({ facts }) => facts.source === 'import' || facts.client === null)
  const knowsTools = hasNotedTools || (chats.length > 0 && chats.every(hasToolCounts))
  return [
    ...(requests.length > 0 && requests.every(wasExamined) ? [] : (['cacheBreak'] as const)),
    ...(knowsTools ? [] : (['toolErrors', 'repeats'] as const)),
    ...(turns.length > 0 ? [] : (['corrected'] as const)),
  ]
}

/** Failed calls that another of their kind followed. */
function retriedAmong(requests: Priced[]): Priced[] {
  const kinds = Map.groupBy(requests, ({ facts }) => `${facts.purpose} ${facts.session}`)
  return [...kinds.values()].flatMap((calls) =>
    calls.slice(0, -1).filter(({ facts }) => facts.outcome === 'error' || facts.outcome === 'truncated'),
  )
}

function breaksIn(requests: Priced[]): Waste[] {
  const breaks = requests.flatMap(({ facts: { cacheBreak }, tariff }) =>
    cacheBreak ? { found: cacheBreak, amounts: missPremium(cacheBreak.lostTokens, tariff) } : [],
  )
  return [...Map.groupBy(breaks, ({ found }) => found.cause).values()].map((group) => {
    const largest = group.reduce((most, next) =>
      next.found.lostTokens > most.found.lostTokens ? next : most,
    )
    return Object.assign({}, largest.found, {
      kind: 'cacheBreak' as const,
      count: group.length,
      lostTokens: group.reduce((sum, { found }) => sum + found.lostTokens, 0),
      cost: costOfAll(group.map(({ amounts }) => amounts)),
    })
  })
}

/** What a cache break lost has a flag of its own. */
function tinyOutputIn(requests: Priced[]): Waste | false {
  const uncached = ({ tokens, cacheBreak }: Facts) =>
    Math.max((tokens.input ?? 0) - (cacheBreak?.lostTokens ?? 0), 0)
  const input = requests.reduce((sum, { facts }) => sum + uncached(facts), 0)
  const output = requests.reduce((sum, { facts }) => sum + (facts.tokens.output ?? 0), 0)
  if (input < LARGE_INPUT || output >= input * TINY_SHARE) return false
  const amountsOfInput = ({ facts, tariff }: Priced) =>
    perCurrency((currency) => {
      const rate = tariff.rates[currency]?.input ?? null
      return rate === null ? null : BigInt(uncached(facts)) * rate
    })
  return { kind: 'tinyOutput', input, output, cost: costOfAll(requests.map(amountsOfInput)) }
}
