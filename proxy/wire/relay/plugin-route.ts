import { isSameSecret } from '../../contract/fingerprint.ts'
import { DEEPSEEK_ORIGIN, PLUGIN_HEADERS } from '../../contract/plugin.ts'
import { DEEPSEEK } from '../../contract/record.ts'
import { routeByPath, type Router } from './routes.ts'

/** The router of the private port, where the plugin and nobody else names a target for each request. */
export function routeForPlugin(pluginKey: string): Router {
  return ({ url: target = '', headers }, upstreams) => {
    if (!isSameSecret(String(headers[PLUGIN_HEADERS.key]), pluginKey)) {
      return { code: 'private_port', message: 'this port serves the DSH plugin alone.' }
    }
    const url = URL.parse(String(headers[PLUGIN_HEADERS.target]))
    if (!url || !/^https?:$/.test(url.protocol))
      return { code: 'bad_target', message: 'the plugin named no target.' }
    const detour = headers[PLUGIN_HEADERS.detour]?.toString()
    const route = routeTo(
      url,
      { url: target, headers },
      String(headers[PLUGIN_HEADERS.upstream] ?? ''),
      upstreams,
    )
    return 'url' in route ? { ...route, detour, mayHandBack: true } : route
  }
}

/** The route of a call that was meant for an origin. DeepSeek's is replaced if the config or a flag says so. */
export function routeTo(
  origin: URL,
  { url: target = '', headers }: Parameters<Router>[0],
  name: string,
  upstreams: ReadonlyMap<string, URL>,
): ReturnType<Router> {
  if (origin.origin === DEEPSEEK_ORIGIN || !target.startsWith('/'))
    return routeByPath(
      { url: target.startsWith('/') ? `/u/${DEEPSEEK}${target}` : target, headers },
      upstreams,
    )
  return { upstream: upstreamAt(origin, target, name, upstreams), url: origin, target, path: target }
}

/** What the ledger calls an address that a client has chosen. */
export function upstreamAt(
  { origin, host }: URL,
  path: string,
  name: string,
  upstreams: ReadonlyMap<string, URL>,
): string {
  const configured = [...upstreams]
    .filter(([, base]) => base.origin === origin && path.startsWith(base.pathname.replace(/\/?$/, '/')))
    .toSorted(([, a], [, b]) => b.href.length - a.href.length)
  // A name that belongs to another address would bring that upstream's prices with it.
  return configured[0]?.[0] ?? (/^[\w.-]{1,64}$/.test(name) && !upstreams.has(name) ? name : host)
}
