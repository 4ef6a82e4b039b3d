import { setTimeout as delay } from 'node:timers/promises'
import { ALWAYS } from '../../base/zone.ts'
import { budgetsIn, conversionFor, ruleOf } from '../../budgets/rules.ts'
import { statusOf } from '../../budgets/status.ts'
import type { Budget, BudgetStatus } from '../../contract/budgets.ts'
import type { TeamFigures } from '../../contract/shipping.ts'
import type { Settings } from '../../home/settings.ts'
import { names } from '../../pricing/debits.ts'
import { formatMoney, parseMoney } from '../../pricing/money.ts'
import { noSpend, type Spend } from '../../reports/budget-spend.ts'
import type { Configuration } from '../../sync/configuration.ts'
import type { TeamQueries } from './queries.ts'

/** All members' receipts share one count for so long. */
const FRESH_MS = 2000
const PATIENCE_MS = 2000

interface Count {
  asOfMs: number
  timeZone: string
  budgets: { budget: Budget; spend: Spend }[]
  seqByStream: Map<string, number>
}

/** Those of the whole team, and the member's own. */
const budgetsOf = (member: string, { budgets }: Count) =>
  budgets.filter(({ budget }) => names('member', budget.member ?? member, member))

/** The team's budgets: counted here, and enforced by each member's proxy. */
export class TeamBudgets {
  readonly #configuration: Configuration
  readonly #queries: TeamQueries
  #last: Count | undefined
  #newest: { count: Promise<Count>; settings: Settings; endedMs: number } | undefined

  constructor(configuration: Configuration, queries: TeamQueries) {
    this.#configuration = configuration
    this.#queries = queries
  }

  /** The admin's bars agree with the totals beside them. A member's come from the receipts' count. */
  async statuses(member?: string): Promise<BudgetStatus[]> {
    const count = await (member === undefined ? this.#ask(this.#configuration.settings) : this.#count())
    const { timeZone, asOfMs } = count
    const budgets = member === undefined ? count.budgets : budgetsOf(member, count)
    return budgets.map(({ budget, spend }) => {
      const [rule, ceiling] = [ruleOf(budget, timeZone), parseMoney(budget.limit)]
      return statusOf({ rule, spend, ceiling, isKnown: budget.per !== 'session', problem: null }, asOfMs)
    })
  }

  /** A member with more to send does not wait for a new count, and no member waits long. */
  async figuresFor(member: string, stream: string, mayWait: boolean): Promise<TeamFigures | null> {
    const fresh = this.#count().catch(() => {})
    if (mayWait || !this.#last) await Promise.race([fresh, delay(PATIENCE_MS, null, { ref: false })])
    const count = this.#last
    if (!count) return null
    return {
      asOfMs: count.asOfMs,
      timeZone: count.timeZone,
      throughSeq: count.seqByStream.get(`${member} ${stream}`) ?? 0,
      budgets: budgetsOf(member, count).map(({ budget, spend: { amount, window, ...counts } }) => ({
        budget,
        spend: { ...counts, amount: formatMoney(amount), fromMs: window.fromMs },
      })),
    }
  }

  #count(): Promise<Count> {
    const { settings } = this.#configuration
    if (this.#newest?.settings === settings && performance.now() - this.#newest.endedMs < FRESH_MS)
      return this.#newest.count
    const newest = {
      settings,
      endedMs: Infinity,
      count: this.#ask(settings).finally(() => (newest.endedMs = performance.now())),
    }
    return (this.#newest = newest).count
  }

  async #ask({ config, zone }: Settings): Promise<Count> {
    const budgets = budgetsIn(config)
    const rules = budgets.map((budget) =>
      Object.assign(ruleOf(budget, zone.name), { ceiling: parseMoney(budget.limit) }),
    )
    const view = this.#configuration.view()
    const { spends, streams } = await this.#queries.ask(
      'spends',
      { rules, conversion: conversionFor(rules, this.#configuration) },
      { view },
    )
    return (this.#last = {
      asOfMs: view.nowMs,
      timeZone: zone.name,
      budgets: budgets.map((budget, index) => ({ budget, spend: spends[index] ?? noSpend(ALWAYS) })),
      seqByStream: new Map(streams.map(({ member, stream, seq }) => [`${member} ${stream}`, seq])),
    })
  }
}
