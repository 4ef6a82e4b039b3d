import { readFileSync } from 'node:fs'
import { codeOf, InputError, isSystemError, messageOf } from '../../base/errors.ts'
import { type JsonObject, objectOf } from '../../base/json.ts'

/** A command as the user gave it, and what a launcher needs to send its calls through the meter. */
export interface Launch {
  args: string[]
  env: NodeJS.ProcessEnv
  cwd: string
  /** Gives an address of the meter that leads to this base URL and nowhere else. `source` says where the URL is set. */
  via: (url: string, source: string) => Promise<string>
  /** Runs the same program with other arguments, and gives what it printed. */
  ask: (args: string[], cwd?: string) => Promise<string>
  /** A file that is there for as long as the command runs. */
  scratchFile: (text: string) => string
  /** The shell command that prints our status line. */
  statusLine: string
}

export interface Changes {
  args?: string[]
  env?: NodeJS.ProcessEnv
  /** The variables by which the program would have reached the network. */
  networkEnv?: NodeJS.ProcessEnv
}

/** Starts one kind of program. It reads the program's own settings, and edits none of them. */
export interface Launcher {
  title: string
  /** The program's name, without `.exe` or `.cmd`. */
  command: string
  /** Throws an InputError that says why, if it cannot tell where the calls go or cannot follow them there. */
  redirect(launch: Launch): Promise<Changes>
}

/** A file of settings; empty if there is none. */
export function settingsIn(path: string, parse: (text: string) => JsonObject): JsonObject {
  try {
    const text = new TextDecoder().decode(readFileSync(path))
    return text.trim() === '' ? {} : parse(text)
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return {}
    // A parser's message can quote the file, and the file can hold a key.
    throw new InputError(`${path} cannot be read${isSystemError(error) ? `: ${messageOf(error)}` : ''}`)
  }
}

export const jsonIn = (path: string) => settingsIn(path, (text) => objectOf(JSON.parse(text)))

/** Each use of a flag that takes a value, with the places of its first and last argument. */
export function flagsIn(args: string[], ...names: string[]): { value: string; at: number; endAt: number }[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length
  return args.slice(0, end).flatMap((arg, at) => {
    if (names.includes(arg)) return { value: args[at + 1] ?? '', at, endAt: at + 1 }
    const joined = names
      .map((name) => (name.startsWith('--') ? `${name}=` : name))
      .find((name) => arg.startsWith(name))
    return joined ? { value: arg.slice(joined.length).replace(/^=/, ''), at, endAt: at } : []
  })
}

/** With an HTTP proxy set, a program would ask that for the meter's address too. */
export function aroundProxies(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (!Object.entries(env).some(([name, value]) => value && /^(https?|all)_proxy$/i.test(name))) return {}
  const exempt = env.no_proxy || env.NO_PROXY
  const hosts = exempt === '*' ? exempt : [exempt, '127.0.0.1'].filter(Boolean).join()
  return { NO_PROXY: hosts, no_proxy: hosts }
}
