import { homedir } from 'node:os'
import { join } from 'node:path'
import { parse } from 'smol-toml'
import { InputError, orNull } from '../../base/errors.ts'
import { type JsonObject, nameOf, objectOf, valueAt } from '../../base/json.ts'
import { flagsIn, type Launcher, settingsIn } from './launcher.ts'

const SYSTEM =
  process.platform === 'win32'
    ? join(process.env.ProgramData ?? 'C:\\ProgramData', 'OpenAI', 'Codex')
    : '/etc/codex'
/** With these the model is called by another program, or by a server that Codex finds for itself. */
const ELSEWHERE = /^--(oss|remote|cloud)(=|$)/

/** A value that is no TOML counts as text. */
function overrideIn(text: string): JsonObject {
  const [, key = '', value = ''] = /^([^=]*)=([^]*)$/.exec(text) ?? []
  const path = key
    .trim()
    .split('.')
    .map((part) => JSON.stringify(part))
    .join('.')
  return (
    orNull(() => parse(`${path} = ${value}`)) ??
    parse(`${path} = ${JSON.stringify(value.trim().replace(/^["']|["']$/g, ''))}`)
  )
}

export const codex: Launcher = {
  title: 'Codex',
  command: 'codex',
  async redirect({ args, env, via }) {
    const elsewhere = args.find((arg) => ELSEWHERE.test(arg))
    if (elsewhere) throw new InputError(`with ${elsewhere} its settings do not name the provider`)
    const home = env.CODEX_HOME || join(homedir(), '.codex')
    const profile = flagsIn(args, '-p', '--profile').at(-1)?.value
    const overrides = flagsIn(args, '-c', '--config')
    const files = [
      join(SYSTEM, 'config.toml'),
      ...(args.includes('--ignore-user-config') ? [] : [join(home, 'config.toml')]),
      ...(profile === undefined ? [] : [join(home, `${profile}.config.toml`)]),
    ]
    // A later one wins. Codex takes no provider from a project's own config.
    const layers = [
      ...files.map((source) => ({ source, settings: settingsIn(source, parse) })),
      ...overrides.map(({ value }) => ({ source: '-c', settings: overrideIn(value) })),
    ]
    const lookUp = (path: string[]) => {
      const layer = layers.findLast(({ settings }) => valueAt(settings, path) !== undefined)
      return { value: layer && valueAt(layer.settings, path), source: layer?.source ?? '' }
    }
    const provider = nameOf(lookUp(['model_provider']).value) ?? 'openai'
    const path = provider === 'openai' ? ['openai_base_url'] : ['model_providers', provider, 'base_url']
    const { value: url, source } = lookUp(path)
    const managed = objectOf(settingsIn(join(SYSTEM, 'managed_config.toml'), parse))
    if ((managed.model_provider ?? valueAt(managed, path)) !== undefined)
      throw new InputError('its managed config sets the provider, and nothing overrides that file')
    if (typeof url !== 'string')
      throw new InputError(
        `its provider "${provider}" has no ${path.at(-1)}, so the address depends on how it is signed in`,
      )
    if (provider.includes('.'))
      throw new InputError(`-c cannot name its provider "${provider}", which has a dot`)
    // Those after a subcommand replace all that stand before it, so ours goes beside the last.
    const at = (overrides.at(-1)?.endAt ?? -1) + 1
    return {
      args: args.toSpliced(at, 0, '-c', `${path.join('.')}=${JSON.stringify(await via(url, source))}`),
    }
  },
}
