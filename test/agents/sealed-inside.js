// Runs in a new network namespace: joins each socket of a folder to the port of its name, and then runs a command.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { pipeline } from 'node:stream'

const [ip, sockets, command, ...args] = process.argv.slice(2)
execFileSync(ip, ['link', 'set', 'lo', 'up'])
for (const port of readdirSync(sockets)) {
  const server = createServer((client) => pipeline(client, connect(join(sockets, port)), client, () => {}))
  await once(server.listen(Number(port), '127.0.0.1'), 'listening')
}
const [code] = await once(spawn(command, args, { stdio: 'inherit' }), 'exit')
process.exit(code ?? 1)
