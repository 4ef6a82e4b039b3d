import { InputError } from '../base/errors.ts'
import { msg } from '../contract/messages/index.ts'
import { meaningsOf, projectName } from '../contract/projects.ts'
import type { Selection } from '../contract/usage.ts'
import type { Store } from '../ledger/store.ts'

/** A project may be given by its folder's name. Where several folders have that name, it is not guessed which. */
export async function withWholeProject<Query extends Selection>(store: Store, query: Query): Promise<Query> {
  const { project: name } = query
  if (name === undefined || projectName(name) !== name) return query
  const labels = await store.requests.labelValues('project')
  const exact = meaningsOf(name, labels)
  const meant =
    exact.length > 0
      ? exact
      : labels.filter((label) => projectName(label).toLowerCase() === name.toLowerCase())
  if (meant.length > 1)
    throw new InputError(msg('ambiguous_project', { name, choices: meant.toSorted().join(', ') }))
  return { ...query, project: meant[0] ?? name }
}
