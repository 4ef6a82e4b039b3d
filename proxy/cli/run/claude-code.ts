import { globSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve, sep } from 'node:path'
import { InputError } from '../../base/errors.ts'
import { type JsonObject, objectOf, parseObject } from '../../base/json.ts'
import { aroundProxies, flagsIn, jsonIn, type Launch, type Launcher } from './launcher.ts'

const BASE_URL = 'ANTHROPIC_BASE_URL'
const CLOUD = /^CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|GATEWAY|ANTHROPIC_\w+)$/
const MANAGED_FOLDERS: Record<string, string | undefined> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
}

interface Layer {
  kind: 'shell' | 'user' | 'project' | 'local' | 'flag' | 'managed'
  source: string
  settings: JsonObject
}

/** A later one wins. */
function layersOf({ args, env, cwd }: Launch, state: JsonObject, given: string | undefined): Layer[] {
  const file = (kind: Layer['kind'], source: string): Layer => ({ kind, source, settings: jsonIn(source) })
  const sources = flagsIn(args, '--setting-sources').at(-1)?.value.split(',') ?? ['user', 'project', 'local']
  const managed = MANAGED_FOLDERS[process.platform] ?? '/etc/claude-code'
  const own = [
    ['user', join(env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'settings.json')],
    ['project', join(cwd, '.claude', 'settings.json')],
    ['local', join(cwd, '.claude', 'settings.local.json')],
  ] as const
  const inline = parseObject(given ?? '')
  return [
    { kind: 'shell', source: BASE_URL, settings: { env } },
    { kind: 'user', source: '.claude.json', settings: { env: state.env } },
    ...own.flatMap(([kind, path]) => (sources.some((name) => name.trim() === kind) ? file(kind, path) : [])),
    ...(inline ? [{ kind: 'flag' as const, source: '--settings', settings: inline }] : []),
    ...(given === undefined || inline ? [] : [file('flag', resolve(cwd, given))]),
    ...[
      join(managed, 'managed-settings.json'),
      ...globSync(join(managed, 'managed-settings.d', '*.json')).toSorted(),
    ].map((path) => file('managed', path)),
  ]
}

/** Claude Code takes a folder's settings only once its user has trusted it, or in a run that cannot ask. */
function isTrusted({ args, cwd }: Launch, state: JsonObject): boolean {
  const isAround = (folder: string) => (cwd + sep).startsWith(join(resolve(folder), sep))
  return (
    cwd === homedir() ||
    args.some((arg) => arg === '-p' || arg === '--print') ||
    Object.entries(objectOf(state.projects)).some(
      ([folder, project]) => objectOf(project).hasTrustDialogAccepted === true && isAround(folder),
    )
  )
}

export const claudeCode: Launcher = {
  title: 'Claude Code',
  command: 'claude',
  async redirect(launch) {
    const { args } = launch
    const flag = flagsIn(args, '--settings').at(-1)
    const state = jsonIn(join(launch.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'))
    const layers = layersOf(launch, state, flag?.value)
    const variables = layers.flatMap(({ settings }) => Object.entries(objectOf(settings.env)))
    const env = Object.fromEntries(variables.map(([name, value]) => [name, String(value)]))
    const setter = layers.findLast(({ settings }) => objectOf(settings.env)[BASE_URL] !== undefined)
    const cloud = Object.keys(env).find(
      (name) => CLOUD.test(name) && /^(1|true|yes|on)$/i.test(env[name] ?? ''),
    )
    if (cloud) throw new InputError(`${cloud} sends its calls to an address that it signs for itself`)
    if (setter?.kind === 'managed')
      throw new InputError(`${setter.source} sets ${BASE_URL}, and nothing overrides that file`)
    if ((setter?.kind === 'project' || setter?.kind === 'local') && !isTrusted(launch, state))
      throw new InputError(
        `${setter.source} sets ${BASE_URL}, and Claude Code has not been told to trust this folder yet`,
      )

    const url = await launch.via(
      env[BASE_URL] || 'https://api.anthropic.com',
      setter?.source ?? 'its default',
    )
    const given = layers.find(({ kind }) => kind === 'flag')?.settings ?? {}
    const hasStatusLine = layers.some(({ settings }) => settings.statusLine !== undefined)
    const settings = JSON.stringify({
      ...given,
      // The settings files win over the shell's variables, and this flag over both.
      env: { ...objectOf(given.env), ...aroundProxies(env), [BASE_URL]: url },
      ...(!hasStatusLine && { statusLine: { type: 'command', command: launch.statusLine } }),
    })
    // It takes only one --settings. What the user kept in a file must not show in the list of processes.
    const value = flag && !parseObject(flag.value) ? launch.scratchFile(settings) : settings
    return {
      args: args.toSpliced(flag?.at ?? 0, flag ? flag.endAt - flag.at + 1 : 0, '--settings', value),
      env: { [BASE_URL]: url },
      networkEnv: env,
    }
  },
}
