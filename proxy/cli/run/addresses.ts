import type { App } from '../../app/app.ts'
import { InputError } from '../../base/errors.ts'
import { nameOf, objectOf } from '../../base/json.ts'
import { isLoopback } from '../../base/loopback.ts'
import { DEEPSEEK } from '../../contract/record.ts'
import { journalsIn } from '../../ledger/journal/format.ts'
import { routeTo } from '../../wire/relay/plugin-route.ts'
import { routeByPath, type Router } from '../../wire/relay/routes.ts'
import { askProxy } from '../running-proxy.ts'

const ANSWER_MS = 2000

/** Gives each origin a port of its own, which leads there and nowhere else. Paths stay as they are. */
export class Addresses {
  /** Where the calls are sent, for a receipt that has none to show. */
  readonly routes = new Set<string>()
  readonly #app: App
  readonly #journals: string
  readonly #ports = new Map<string, string>()

  constructor(app: App, journals: string) {
    this.#journals = journals
    this.#app = app
  }

  async via(given: string, source: string): Promise<string> {
    const url = URL.parse(given)
    if (!url || !/^https?:$/.test(url.protocol))
      throw new InputError(`${source} gives no http or https address`)
    // What is ours already stays so.
    if ([...this.#ports.values()].includes(url.origin)) return given
    const port = this.#ports.get(url.origin) ?? (await this.#open(url))
    this.#ports.set(url.origin, port)
    const own = new URL(port)
    this.routes.add(`${url.origin}${url.pathname.replace(/\/$/, '')} (${source})`)
    // Credentials, the path and the query stay exactly as they were written.
    return given.replace(
      /^\s*https?:\/\/([^/?#]*@)?[^/?#]*/i,
      (_, user: string = '') => `http://${user}${own.host}`,
    )
  }

  async #open(url: URL): Promise<string> {
    const origin = new URL(url.origin)
    const router =
      (await this.#pastOwnProxy(url)) ??
      (({ url: target = '', headers }, upstreams) => routeTo(origin, { url: target, headers }, '', upstreams))
    return (await this.#app.ports.open({ host: '127.0.0.1', port: 0, router })).url
  }

  /** A proxy of this home would record each call a second time, so they go straight to its upstreams. */
  async #pastOwnProxy({ origin, protocol, hostname, pathname }: URL): Promise<Router | null> {
    // Each running process of a home has a journal. Without another one, a local model server is spared the question.
    if (protocol !== 'http:' || !isLoopback(hostname) || journalsIn(this.#journals).length < 2) return null
    const health = await askProxy(`${origin}/wiremeter/health`, ANSWER_MS)
    if (health?.ledgerId !== this.#app.status.health().ledgerId) return null
    const theirs = Object.entries(objectOf(health.upstreams)).map(
      ([name, url]) => [name, new URL(nameOf(url) ?? '')] as const,
    )
    if (pathname.startsWith('/g/') || !theirs.some(([name]) => name === DEEPSEEK))
      throw new InputError(`the proxy at ${origin} chooses their provider, and meters them itself`)
    return (request) => routeByPath(request, new Map(theirs))
  }
}
