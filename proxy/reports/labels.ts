import type { BudgetScope } from '../contract/budget-terms.ts'
import type { Store } from '../ledger/store.ts'

/** The names that a store's requests have had, for each label that a budget can go by. */
export async function labelsInUse({ requests }: Store, _input: null): Promise<Record<BudgetScope, string[]>> {
  return {
    project: await requests.labelValues('project'),
    client: await requests.labelValues('client'),
    key: await requests.labelValues('key'),
    upstream: await requests.labelValues('upstream'),
    model: [...(await requests.labelValues('model')), ...(await requests.labelValues('requestedModel'))],
    member: await requests.labelValues('member'),
  }
}
