import { statSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { InputError, orNull } from '../../base/errors.ts'
import { nameOf, objectOf, parseObject, valueAt } from '../../base/json.ts'
import { DEEPSEEK, DEEPSEEK_ORIGIN } from '../../contract/plugin.ts'
import { flagsIn, jsonIn, type Launch, type Launcher } from './launcher.ts'

const CONTENT = 'OPENCODE_CONFIG_CONTENT'

/** A project has a config of its own. The terminal UI takes its folder as the one plain argument. */
function folderOf({ args, cwd }: Launch): string {
  const isFolder = (arg: string) => orNull(() => statSync(resolve(cwd, arg)).isDirectory())
  const given = args.includes('run') ? flagsIn(args, '--dir').at(-1)?.value : args.find(isFolder)
  return resolve(cwd, given ?? '.')
}

/** The address that every model of a provider is called at; null if only opencode's catalogue knows it. */
function addressOf(name: string, provider: unknown): string | null {
  const { options, api, models } = objectOf(provider)
  const hasOwn = Object.values(objectOf(models)).some((model) => valueAt(model, ['provider', 'api']))
  const common = nameOf(api) ?? (name === DEEPSEEK ? DEEPSEEK_ORIGIN : null)
  return nameOf(objectOf(options).baseURL) ?? (hasOwn ? null : common)
}

export const opencode: Launcher = {
  title: 'opencode',
  command: 'opencode',
  async redirect(launch) {
    const { args, env, via } = launch
    if (args[0] === 'attach' || flagsIn(args, '--attach').length > 0)
      throw new InputError('the server that it attaches to makes the calls. Start that with "wiremeter run"')
    const content = parseObject(env[CONTENT] || '{}')
    // It merges up to eight configs and fills in variables, so it is asked for the result.
    const config = content && parseObject(await launch.ask(['debug', 'config'], folderOf(launch)))
    if (!content || !config) throw new InputError(`its config, or ${CONTENT}, is not plain JSON`)
    const providers = { [DEEPSEEK]: {}, ...objectOf(config.provider) }
    const chosen = nameOf(flagsIn(args, '-m', '--model').at(-1)?.value ?? config.model)?.split('/')[0]
    if (chosen !== undefined && addressOf(chosen, valueAt(providers, [chosen])) === null)
      throw new InputError(
        `its config names no address for the provider "${chosen}". Set provider.${chosen}.options.baseURL`,
      )

    const provider = { ...objectOf(content.provider) }
    for (const [name, settings] of Object.entries(providers)) {
      const url = addressOf(name, settings)
      // An entry would switch on a provider that has no key, and opencode might then choose it.
      const isOff =
        name === DEEPSEEK && chosen !== DEEPSEEK && !valueAt(config, ['provider', name]) && !hasKey(launch)
      if (url === null || isOff) continue
      const given = objectOf(provider[name])
      provider[name] = {
        ...given,
        options: { ...objectOf(given.options), baseURL: await via(url, `provider.${name}`) },
      }
    }
    return { env: { [CONTENT]: JSON.stringify({ ...content, provider }) } }
  },
}

function hasKey({ env }: Launch): boolean {
  const logins = join(env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'opencode', 'auth.json')
  return Boolean(env.DEEPSEEK_API_KEY) || DEEPSEEK in jsonIn(logins)
}
