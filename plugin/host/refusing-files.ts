import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { orNull } from '../../proxy/base/errors.ts'
import { type JsonObject, listOf, objectOf } from '../../proxy/base/json.ts'
import { yamlOf } from '../../proxy/base/yaml.ts'
import { anyRefuses } from '../../proxy/contract/budget-terms.ts'
import { homeFolder } from './home.ts'

/** Whether the config, even one with an error, or the team's last figures have a budget that refuses. */
export function filesRefuse(): boolean {
  const home = homeFolder()
  const config = contentOf(process.env.WIREMETER_CONFIG || join(home, 'config.yaml'))
  const ofTeam = listOf(objectOf(contentOf(join(home, 'team.json')).figures).budgets).map(
    (entry) => objectOf(entry).budget,
  )
  return anyRefuses(config.budgets) || anyRefuses(ofTeam)
}

function contentOf(path: string): JsonObject {
  return objectOf(orNull((): unknown => yamlOf(readFileSync(path, 'utf8')).toJS()))
}
