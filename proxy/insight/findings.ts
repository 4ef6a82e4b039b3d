import { duration } from '../base/durations.ts'
import { MASK } from '../contract/amounts-in-text.ts'
import { isShort } from '../contract/completeness.ts'
import { type Language, say } from '../contract/messages/index.ts'
import { partName } from '../contract/messages/part-names.ts'
import { describeChecks, describeWaste } from '../contract/messages/waste-findings.ts'
import type { ProfileQuery } from '../contract/profile.ts'
import { type Cost, CURRENCIES } from '../contract/record.ts'
import type { Totals } from '../contract/usage.ts'
import type { SessionReport, Task } from '../contract/widget.ts'
import type { Queries } from '../reports/index.ts'
import { topRows } from '../reports/roll-up.ts'
import type { Configuration } from '../sync/configuration.ts'

const DEAREST_TURNS = 3
const TOP_PARTS = 5
const TOP_ADVICE = 3

const WORDS = {
  en: {
    unknown: 'unknown',
    task: (turn: number | null) => (turn === null ? 'Outside turns' : `Turn ${turn}`),
    session: 'The whole session',
    cost: 'Cost',
    atLeast: 'at least ',
    estimated: ' (partly estimated)',
    unmetered: 'Calls that were not metered',
    requests: 'Requests',
    tokens: (miss: string, hit: string, output: string) =>
      `Tokens: ${miss} uncached, ${hit} cached, ${output} output`,
    subagents: (count: number, cost: string) => `Subagents: ${count}, which cost ${cost}`,
    peak: 'Extra for peak hours',
    modelTime: 'Model time',
    toolTime: 'Tool time',
    bought: 'What the money bought (an estimate)',
    advice: 'What to change (the savings overlap)',
    saves: 'saves',
  },
  zh: {
    unknown: '未知',
    task: (turn: number | null) => (turn === null ? '轮次之外' : `第 ${turn} 轮`),
    session: '整个会话',
    cost: '费用',
    atLeast: '至少 ',
    estimated: '（含估算）',
    unmetered: '未计量的调用',
    requests: '请求数',
    tokens: (miss: string, hit: string, output: string) =>
      `Token: 未命中 ${miss}，命中 ${hit}，输出 ${output}`,
    subagents: (count: number, cost: string) => `子智能体: ${count} 个，费用 ${cost}`,
    peak: '高峰时段多付',
    modelTime: '模型耗时',
    toolTime: '工具耗时',
    bought: '钱花在了哪里（估算）',
    advice: '改进建议（各项节省有重叠）',
    saves: '可节省',
  },
}

export function wordingIn(language: Language, { settings, preferences }: Configuration) {
  return { language, currency: settings.currency, hideAmounts: preferences.read().hideAmounts }
}
type Wording = ReturnType<typeof wordingIn>

const listOf = (cost: Cost, { currency }: Wording) =>
  [currency, ...CURRENCIES].find((list) => cost[list] !== null)

function amountOf(cost: Cost, wording: Wording): string {
  const list = listOf(cost, wording)
  return !list ? WORDS[wording.language].unknown : wording.hideAmounts ? MASK : `${list} ${cost[list]}`
}

function costOfTotal(total: Totals, wording: Wording): string {
  const [words, list] = [WORDS[wording.language], listOf(total.cost, wording)]
  const amount = amountOf(total.cost, wording)
  return list
    ? `${isShort(total, list) ? words.atLeast : ''}${amount}${total.estimated > 0 ? words.estimated : ''}`
    : amount
}

/** What the ledger knows of a task, in lines of plain text. */
export function findingsOf(task: Task, wording: Wording): string {
  const words = WORDS[wording.language]
  const { tokens, surcharge, modelMs, toolMs } = task
  const count = (value: number | null) => value?.toLocaleString('en') ?? words.unknown
  const waste = task.waste.map(
    (flag) => describeWaste(flag, wording.language) + (flag.cost ? ` (${amountOf(flag.cost, wording)})` : ''),
  )
  return [
    words.task(task.turn),
    `${words.cost}: ${costOfTotal(task, wording)}`,
    `${words.requests}: ${task.requests}`,
    Boolean(task.unmetered) && `${words.unmetered}: ${task.unmetered}`,
    words.tokens(
      count(tokens.input),
      count(tokens.input === null ? null : (tokens.cacheRead ?? 0) - task.unsplitTokens),
      count(tokens.output),
    ),
    task.subagents > 0 && words.subagents(task.subagents, amountOf(task.subagentCost, wording)),
    Number(surcharge.USD ?? surcharge.CNY) > 0 && `${words.peak}: ${amountOf(surcharge, wording)}`,
    modelMs !== null && `${words.modelTime}: ${duration(modelMs)}`,
    toolMs !== null && `${words.toolTime}: ${duration(toolMs)}`,
    ...waste,
    describeChecks(task, wording.language) ?? false,
  ]
    .filter((line) => line !== false)
    .join('\n')
}

/** The dearest parts of a session or a task, and the best advice. It is empty where nothing could be split or advised. */
export async function boughtBy(queries: Queries, query: ProfileQuery): Promise<(wording: Wording) => string> {
  const [{ rows }, { advice }] = await Promise.all([
    queries.ask('profile', query),
    queries.ask('advice', query),
  ])
  return (wording) => {
    const { language } = wording
    const words = WORDS[language]
    const parts = rows.some(({ kind }) => kind !== 'unknown') ? topRows(rows, TOP_PARTS) : []
    const lists: [heading: string, items: string[]][] = [
      [words.bought, parts.map((row) => `${partName(row, language)}: ${amountOf(row.cost, wording)}`)],
      [
        words.advice,
        advice
          .slice(0, TOP_ADVICE)
          .map((item) => `${say(item, language)} (${words.saves} ${amountOf(item.saving, wording)})`),
      ],
    ]
    return lists
      .map(([heading, items]) => (items.length === 0 ? '' : `\n${[`${heading}:`, ...items].join('\n- ')}`))
      .join('')
  }
}

/** For an agent: the session's cost, and one turn or else the last finished one and the dearest. */
export function sessionFindings(
  { total, tasks }: SessionReport,
  turn: number | null,
  wording: Wording,
): string {
  const words = WORDS[wording.language]
  const size = ({ cost }: Task) => Number(cost[wording.currency] ?? 0)
  const dearest = tasks.toSorted((a, b) => size(b) - size(a)).slice(0, DEAREST_TURNS)
  const latest = tasks.filter((task) => task.turn !== null).slice(-2)
  const chosen = tasks.filter((task) =>
    turn === null ? dearest.includes(task) || latest.includes(task) : task.turn === turn,
  )
  return [
    `${words.session}: ${costOfTotal(total, wording)}. ${words.requests}: ${total.requests}`,
    ...chosen.map((task) => findingsOf(task, wording)),
    ...(turn !== null && chosen.length === 0 ? [`${words.task(turn)}: ${words.requests}: 0`] : []),
  ].join('\n\n')
}
