import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:os'
import { dirname, extname, resolve } from 'node:path'
import { isatty } from 'node:tty'
import { promisify } from 'node:util'
import readCmdShim from 'read-cmd-shim'
import which from 'which'
import { InputError } from '../../base/errors.ts'

const ANSWER_MS = 20_000

/** The file to start, and the arguments that come before the user's. */
export type Program = [file: string, ...args: string[]]

/** Null if there is no such command. */
export async function findProgram(command: string): Promise<Program | null> {
  const path = await which(command, { nothrow: true })
  if (path === null || !/^\.(cmd|bat)$/i.test(extname(path))) return path === null ? null : [path]
  // On Windows, npm installs a batch file that starts the program. Only a shell could run that, and it would mangle arguments.
  const target = await readCmdShim(path.replace(/\.cmd$/i, '.cmd')).catch(() => null)
  if (target === null)
    throw new InputError(`${path} is a batch file, which needs a shell. Put "cmd /c" before it.`)
  const file = resolve(dirname(path), ...target.split('\\'))
  return /\.(exe|com)$/i.test(file) ? [file] : [process.execPath, file]
}

/** What a program prints when it is asked about its settings. Its own error may quote them, so that is not passed on. */
export async function outputOf([file, ...first]: Program, args: string[], cwd?: string): Promise<string> {
  const asking = promisify(execFile)(file, [...first, ...args], {
    cwd,
    timeout: ANSWER_MS,
    maxBuffer: 64 * 1024 * 1024,
  })
  asking.child.stdin?.end()
  const answer = await asking.catch(() => null)
  if (!answer) throw new InputError(`it gave no answer to "${args.join(' ')}"`)
  return answer.stdout
}

/** Runs it on our own terminal, and gives its exit code as a shell would. */
export async function runToEnd(
  [file, ...first]: Program,
  args: string[],
  env: NodeJS.ProcessEnv,
): Promise<number> {
  const child = spawn(file, [...first, ...args], { env, stdio: 'inherit' })
  // A terminal sends these two to the child itself, and twice can mean "quit now".
  const fromTerminal = [0, 1, 2].some(isatty) ? ['SIGINT', 'SIGQUIT', 'SIGBREAK'] : []
  for (const signal of ['SIGINT', 'SIGQUIT', 'SIGBREAK', 'SIGTERM', 'SIGHUP', 'SIGUSR2'] as const)
    if (signal in constants.signals)
      process.on(signal, () => fromTerminal.includes(signal) || child.kill(signal))
  await once(child, 'exit')
  return child.exitCode ?? 128 + constants.signals[child.signalCode ?? 'SIGKILL']
}
