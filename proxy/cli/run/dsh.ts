import { join } from 'node:path'
import { parse } from 'yaml'
import { InputError } from '../../base/errors.ts'
import { listOf, objectOf, valueAt } from '../../base/json.ts'
import { DEEPSEEK_ORIGIN } from '../../contract/plugin.ts'
import { dshHome } from '../../imports/dsh-logs/log-file.ts'
import { flagsIn, type Launch, type Launcher, settingsIn } from './launcher.ts'

const PLUGIN = 'The DSH plugin meters it'
/** Web search has a base URL of its own. */
const DEFAULTS = {
  DEEPSEEK_BASE_URL: `${DEEPSEEK_ORIGIN}/anthropic`,
  DEEPSEEK_SEARCH_BASE_URL: `${DEEPSEEK_ORIGIN}/anthropic/v1`,
}
const SIGN_IN = 'deepseek-account-platform/default'

/** The rows of the profile, with all its patches. Some values are scripts, which are left as text. */
async function profileOf({ args, ask }: Launch) {
  const profile = flagsIn(args, '--profile').at(-1)?.value ?? args[0] ?? ''
  const patches = flagsIn(args, '--patch').flatMap(({ value }) => ['--patch', value])
  const rows = listOf(
    parse(await ask(['--profile', profile, ...patches, '--dump-config']), { logLevel: 'error' }),
  )
  return (id: string) => objectOf(rows.find((row) => objectOf(row).id === id))
}

export const dsh: Launcher = {
  title: 'DSH',
  command: 'dsh',
  async redirect(launch) {
    const row = await profileOf(launch)
    const provider = valueAt(row('agent-default-model'), ['config', 'provider'])
    const { text: stored } = settingsIn(join(dshHome(launch.env), '.credentials.yaml'), (text) => ({ text }))
    if (String(stored).includes(SIGN_IN) && row('deepseek-account').disabled !== true)
      throw new InputError(`it is signed in, and sends a sign-in to DeepSeek's own address alone. ${PLUGIN}`)
    if (provider !== 'deepseek-official' || valueAt(row('llm-deepseek'), ['config', 'baseURL']) !== undefined)
      throw new InputError(
        `its profile sets the provider's address, and no variable overrides that. ${PLUGIN}`,
      )
    const env: NodeJS.ProcessEnv = {}
    for (const [name, url] of Object.entries(DEFAULTS))
      env[name] = await launch.via(launch.env[name] || url, launch.env[name] ? name : 'its default')
    return { env }
  },
}
