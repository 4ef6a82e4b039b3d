import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'
import { fileURLToPath } from 'node:url'
import { atEnd } from '../support/cleanup.ts'
import { launch } from '../support/command.ts'
import { tempDirectory } from '../support/home.ts'
import { findProgram } from '../support/tools.ts'

const UNSHARE = ['--net', '--map-root-user']
const INSIDE = fileURLToPath(new URL('sealed-inside.js', import.meta.url))
const ip = findProgram('ip')

export const canSeal = ip !== undefined && spawnSync('unshare', [...UNSHARE, 'true']).status === 0
if (!canSeal && process.env.FULL_TEST_RUN) throw new Error('No network namespace can be made here.')

/** A network that has only its own loopback, where these ports lead to the same ports outside. */
export async function sealedNetwork(ports) {
  const sockets = tempDirectory()
  for (const port of ports) {
    const door = createServer((inner) => pipeline(inner, connect(port, '127.0.0.1'), inner, () => {}))
    await once(door.listen(join(sockets, String(port))), 'listening')
    atEnd(() => void door.close())
  }
  const wrap = (command) => ['unshare', ...UNSHARE, process.execPath, INSIDE, ip, sockets, ...command]
  return { wrap, launch: (command, options) => launch('unshare', wrap(command).slice(1), options) }
}
