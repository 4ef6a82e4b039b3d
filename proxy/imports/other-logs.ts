// Names the files that people try to import, and that are neither an export nor a log of DSH's.
import { closeSync, globSync, openSync, readSync } from 'node:fs'
import { join } from 'node:path'

const HEAD_BYTES = 256 * 1024
const ADVICE =
  'wiremeter imports only DSH\'s logs and its own exports. To meter that agent from now on, start it with "wiremeter run"'

const KINDS: [RegExp, string][] = [
  [
    /^SQLite format 3\0[^]*CREATE TABLE [`"]?(session_share|part|message)\b/,
    `opencode's database. ${ADVICE}`,
  ],
  [
    /^SQLite format 3\0[^]*CREATE TABLE quarterSums/,
    'a ledger. Run "wiremeter export" with its home, and import that',
  ],
  [/^SQLite format 3\0/, 'an SQLite database, not an export'],
  [/^.{0,3}\{.{0,80}"type":"session_meta"/, `a Codex session log. ${ADVICE}`],
  [
    /^.{0,3}\{.*("parentUuid":|"leafUuid":|"type":"(queue-operation|file-history-snapshot)")/m,
    `a Claude Code session log. ${ADVICE}`,
  ],
  // The first bytes of zip, gzip and zstd.
  [
    /^(PK\p{Cc}{2}|\p{Cc}\x8b|\x28\xb5\x2f\xfd)/u,
    'a packed file. Unpack it first; a bill goes to "wiremeter reconcile"',
  ],
]

/** What a file is, as a reason for not importing it; null if it is of no such kind. */
export function otherKindOf(path: string): string | null {
  const [fd, head] = [openSync(path, 'r'), Buffer.alloc(HEAD_BYTES)]
  try {
    const text = head.toString('latin1', 0, readSync(fd, head, 0, HEAD_BYTES, 0))
    return KINDS.find(([pattern]) => pattern.test(text))?.[1] ?? null
  } finally {
    closeSync(fd)
  }
}

/** The same for the first file below a folder that an agent may have written. */
export function otherKindIn(folder: string): string | null {
  const found = globSync('**/{*.jsonl,opencode.db}', { cwd: folder, exclude: ['**/node_modules'] }).slice(
    0,
    20,
  )
  return found.reduce((kind: string | null, name) => kind ?? otherKindOf(join(folder, name)), null)
}
