import type { BudgetStatus } from '../contract/budgets.ts'
import { labelOf } from '../contract/candidate-label.ts'
import type { Config } from '../contract/config.ts'
import type { GroupState } from '../contract/groups.ts'
import { ATTEMPT_RESULTS, type Facts, resultOf } from '../contract/record.ts'
import { METRICS } from './declarations.ts'
import { ExactCounter, gaugesOf } from './exact-counter.ts'
import type { Registry } from './prometheus.ts'

/** The metrics of budgets and groups. Their label values come from the config. */
export class ControlMetrics {
  readonly #refusals: ExactCounter<number>
  readonly #attempts: ExactCounter<number>
  readonly #gauges

  constructor(registry: Registry) {
    this.#gauges = gaugesOf(registry, [
      'budgetSpent',
      'budgetLimit',
      'budgetForecast',
      'budgetReset',
      'budgetUnseen',
      'candidateUp',
    ])
    this.#refusals = new ExactCounter<number>(METRICS.refusals, registry, 0)
    this.#attempts = new ExactCounter<number>(METRICS.attempts, registry, 0)
  }

  prepare({ budgets, groups }: Config): void {
    for (const { name, action } of budgets) if (action === 'refuse') this.#refusals.of(name)
    for (const [group, { candidates }] of Object.entries(groups))
      for (const candidate of candidates)
        for (const result of ATTEMPT_RESULTS) this.#attempts.of(group, labelOf(candidate), result)
  }

  add(facts: Facts): void {
    const result = resultOf(facts)
    if (facts.budget !== null) this.#refusals.of(facts.budget).sum++
    if (result !== null) this.#attempts.of(facts.group ?? '', facts.candidate ?? '', result).sum++
  }

  set(budgets: BudgetStatus[], groups: GroupState[], nowMs: number): void {
    const gauges = this.#gauges
    for (const gauge of Object.values(gauges)) gauge.reset()
    for (const { name, kind, budget, unit, spent, limit, forecast, resetsAtMs, unseen } of budgets) {
      if (spent === null || budget?.per === 'session') continue
      const labels = { budget: name, kind, action: budget?.action ?? 'warn', unit }
      gauges.budgetSpent.set(labels, Number(spent))
      gauges.budgetLimit.set(labels, Number(limit))
      gauges.budgetUnseen.set(labels, unseen)
      if (forecast !== null) gauges.budgetForecast.set(labels, Number(forecast))
      if (resetsAtMs !== null) gauges.budgetReset.set(labels, (resetsAtMs - nowMs) / 1000)
    }
    for (const { name: group, candidates } of groups)
      for (const { candidate, coolsUntilMs, problem } of candidates)
        gauges.candidateUp.set(
          { group, candidate: labelOf(candidate) },
          Number(coolsUntilMs === null && problem === null),
        )
  }
}
