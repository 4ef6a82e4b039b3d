import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, join } from 'node:path'
import { zstdDecompressSync } from 'node:zlib'
import { codeOf, InputError, messageOf } from '../../base/errors.ts'
import { type JsonObject, objectOf, parseObject } from '../../base/json.ts'

const LOG_NAME = /^session(?:\.v(\d+))?\.jsonl(\.zstd)?$/i
const MAX_BYTES = 512 * 1024 * 1024
const ZSTD_MAGIC = 0xfd2fb528

export const dshHome = (env: NodeJS.ProcessEnv) => env.DSH_HOME?.trim() || join(homedir(), '.dsh')
export const dshSessionsFolder = (env: NodeJS.ProcessEnv) => join(dshHome(env), 'sessions')

/** Says so if DSH keeps sessions of this folder in its database, which a user can opt into. */
export function unreadStoreIn(folder: string): string | null {
  const path = join(folder, '.segments', 'sessions.sqlite')
  return existsSync(path)
    ? `${path}: DSH keeps sessions in this database, and wiremeter reads only its log files`
    : null
}

export const isLogName = (path: string) => LOG_NAME.test(basename(path)) || path.endsWith('.zstd')

/** The newest generation of each session's log below a folder. It holds all that the older ones beside it do. */
export function findLogs(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true })
  const generation = (name: string) => Number(LOG_NAME.exec(name)?.[1] ?? 0)
  const logs = entries.filter((entry) => entry.isFile() && LOG_NAME.test(entry.name)).map(({ name }) => name)
  const newest = logs
    .toSorted((a, b) => generation(b) - generation(a))
    .filter((name, _, [first = '']) => generation(name) === generation(first))
  const below = entries.filter((entry) => entry.isDirectory() && entry.name !== 'node_modules')
  return [
    ...newest.map((name) => join(folder, name)),
    ...below.flatMap(({ name }) => findLogs(join(folder, name))),
  ]
}

/** A log is many zstd frames, and one call unpacks only the first. */
function* piecesOf(path: string): Generator<Uint8Array> {
  if (statSync(path).size > MAX_BYTES) throw new InputError('it is larger than 512 MiB')
  let rest = readFileSync(path)
  if (rest.length < 4 || rest.readUInt32LE() !== ZSTD_MAGIC) {
    yield rest
    return
  }
  while (rest.length > 0) {
    try {
      const { buffer, engine } = objectOf(
        zstdDecompressSync(rest, { info: true, maxOutputLength: MAX_BYTES }),
      )
      const usedBytes = Number(objectOf(engine).bytesWritten)
      if (!Buffer.isBuffer(buffer) || !(usedBytes > 0)) return
      rest = rest.subarray(usedBytes)
      yield buffer
    } catch (error) {
      // A live log can end in half a frame.
      if (codeOf(error) === 'Z_BUF_ERROR') return
      throw new InputError(`it is damaged (${messageOf(error)})`)
    }
  }
}

/** The header, then the events. Half a last line is left out. */
export function* linesOf(path: string): Generator<JsonObject> {
  const decoder = new TextDecoder()
  let [unfinished, number] = ['', 0]
  for (const piece of piecesOf(path)) {
    const lines = (unfinished + decoder.decode(piece, { stream: true })).split(/\r\n?|\n/)
    unfinished = lines.pop() ?? ''
    for (const line of lines) {
      number++
      if (line.trim() === '') continue
      const parsed = parseObject(line)
      if (!parsed) throw new InputError(`line ${number} is damaged`)
      yield parsed
    }
  }
  const last = parseObject(unfinished)
  if (last) yield last
}
