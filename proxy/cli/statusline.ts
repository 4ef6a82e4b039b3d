// It runs after every message of a conversation, so it asks a running proxy and loads next to nothing.
import { readFileSync } from 'node:fs'
import { parseArgs } from 'node:util'
import { duration } from '../base/durations.ts'
import { orNull } from '../base/errors.ts'
import { nameOf, parseObject } from '../base/json.ts'
import { isLoopback } from '../base/loopback.ts'
import { MASK } from '../contract/amounts-in-text.ts'
import { isEmpty } from '../contract/completeness.ts'
import { DEFAULT_PORT } from '../contract/plugin.ts'
import type { Totals } from '../contract/usage.ts'
import type { StatusLine } from '../contract/widget.ts'
import { type Home, homeAt } from '../home/paths.ts'
import { amountText, costText, PERIOD_NAMES, printable } from './format.ts'
import { askProxy, isProxyOf } from './running-proxy.ts'

const ANSWER_MS = 2000

export interface StatusLineOptions {
  home?: string
  config?: string
}

/** Null if the arguments need the whole command, as for --help. */
export function quickOptions(args: string[]): StatusLineOptions | null {
  const { WIREMETER_HOME: home, WIREMETER_CONFIG: config } = process.env
  const given = orNull(() =>
    parseArgs({ args, options: { home: { type: 'string' }, config: { type: 'string' } } }),
  )
  return given && { home: home || undefined, config: config || undefined, ...given.values }
}

export async function statusline(options: StatusLineOptions): Promise<number> {
  const input = process.stdin.isTTY ? null : parseObject(new TextDecoder().decode(readFileSync(0)))
  const session = nameOf(input?.session_id)
  if (session === null) {
    console.error(
      'wiremeter: expected the JSON that Claude Code gives its status line, with a "session_id", on standard input.',
    )
    return 2
  }
  const status =
    (await fromProxy(homeAt(options.home), session)) ??
    (await (await import('./status-from-ledger.ts')).statusFromLedger(options, session))
  console.log(printable(lineOf(status)))
  return 0
}

/** The token goes only to a proxy of this home on this machine. */
async function fromProxy(home: Home, session: string): Promise<StatusLine | null> {
  const { ANTHROPIC_BASE_URL = '', WIREMETER_PORT, WIREMETER_TOKEN } = process.env
  const secret = (path: string) => orNull(() => readFileSync(path, 'utf8').trim())
  const [salt, token] = [secret(home.salt), WIREMETER_TOKEN?.trim() || secret(home.token)]
  for (const address of [ANTHROPIC_BASE_URL, `http://127.0.0.1:${WIREMETER_PORT || DEFAULT_PORT}`]) {
    const url = URL.parse(address)
    if (salt === null || url?.protocol !== 'http:' || !isLoopback(url.hostname)) continue
    if (!(await isProxyOf(salt, url.origin, ANSWER_MS))) continue
    const path = `/wiremeter/api/status-line?${new URLSearchParams({ session }).toString()}`
    const answer = await askProxy(url.origin + path, ANSWER_MS, {
      headers: { authorization: `Bearer ${token}` },
    })
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the answer of that row of the API's table
    if (answer?.total) return answer as unknown as StatusLine
  }
  return null
}

function lineOf(status: StatusLine): string {
  const { total, lastTurn, currency, period, nextSwitch, nowMs } = status
  const shown = (text: string) => (status.hideAmounts ? MASK : text)
  const cost = (totals: Totals) => shown(costText(totals, currency))
  const subagents =
    Number(total.subagentCost[currency]) > 0
      ? ` (subagents ${shown(amountText(total.subagentCost, currency))})`
      : ''
  const parts = [
    isEmpty(total) ? 'No calls metered' : `Session ${cost(total)}${subagents}`,
    lastTurn && `last turn ${cost(lastTurn)}`,
    PERIOD_NAMES[period] +
      (nextSwitch ? `, ${PERIOD_NAMES[nextSwitch.period]} in ${duration(nextSwitch.atMs - nowMs)}` : ''),
    ...status.limits.slice(0, 2).map(({ name, share }) => `budget ${name} at ${Math.floor(share * 100)}%`),
    status.hasWarnings && 'may be short: run "wiremeter doctor"',
  ]
  return parts.filter(Boolean).join(' · ')
}
