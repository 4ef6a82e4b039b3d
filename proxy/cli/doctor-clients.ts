import { existsSync, globSync } from 'node:fs'
import { join } from 'node:path'
import { InputError } from '../base/errors.ts'
import { isLoopback } from '../base/loopback.ts'
import { dshHome } from '../imports/dsh-logs/log-file.ts'
import type { Finding } from './doctor-ledger.ts'
import type { Launcher } from './run/launcher.ts'
import { LAUNCHERS } from './run/launchers.ts'
import { findProgram, outputOf } from './run/program.ts'

/** For each agent that is installed: whether its settings, in this folder and shell, lead to the proxy's port. */
export async function checkClients(port: number): Promise<Finding[]> {
  return (await Promise.all(LAUNCHERS.map((launcher) => checkClient(launcher, port)))).flat()
}

async function checkClient(launcher: Launcher, port: number): Promise<Finding[]> {
  const { title, command } = launcher
  const program = await findProgram(command).catch(() => null)
  if (!program) return []
  const profiles = join(dshHome(process.env), 'profiles')
  if (command === 'dsh' && globSync('*/node_modules/dsh-wiremeter', { cwd: profiles }).length > 0)
    return [['ok', `${title} has the plugin`]]
  const around: string[] = []
  try {
    await launcher.redirect({
      args: command === 'dsh' ? [existsSync(join(profiles, 'web')) ? 'web' : 'headless'] : [],
      env: process.env,
      cwd: process.cwd(),
      via(given, source) {
        const url = URL.parse(given)
        if (!url || !isLoopback(url.hostname) || Number(url.port) !== port)
          around.push(`${url?.origin ?? 'no valid address'} (${source})`)
        return Promise.resolve(given)
      },
      ask: (args, cwd) => outputOf(program, args, cwd),
      scratchFile: () => '',
      statusLine: '',
    })
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    return [['warn', `${title} may go around the proxy: ${error.message}.`]]
  }
  const advice = `Start it with "wiremeter run -- ${command}", or change that address.`
  return around.length === 0
    ? [['ok', `${title} goes through the proxy`]]
    : [['warn', `${title} goes around the proxy, to ${[...new Set(around)].join(' and ')}. ${advice}`]]
}
