import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici'
import { InputError } from '../contract/input.ts'
import { isLoopback } from './addresses.ts'

const POOLING = {
  // A socket that the server has dropped fails the next call, which may not be repeated. So none is kept idle long.
  keepAliveMaxTimeout: 4000,
  allowH2: false,
  maxHeaderSize: 256 * 1024,
}

/** The connections to upstreams, through the proxy that the environment names. */
export class Outbound {
  readonly #httpProxy: string
  readonly #httpsProxy: string
  readonly #noProxy: string
  readonly #direct = new Agent(POOLING)
  readonly #byEnvironment: Dispatcher

  constructor(env: NodeJS.ProcessEnv) {
    this.#httpProxy = proxyUrl(env, 'http_proxy') || proxyUrl(env, 'all_proxy')
    this.#httpsProxy = proxyUrl(env, 'https_proxy') || this.#httpProxy
    this.#noProxy = env.no_proxy ?? env.NO_PROXY ?? ''
    this.#byEnvironment = new EnvHttpProxyAgent({
      ...POOLING,
      httpProxy: this.#httpProxy,
      httpsProxy: this.#httpsProxy,
      noProxy: this.#noProxy,
    })
  }

  dispatcherFor(url: URL): Dispatcher {
    return isLoopback(url.hostname) ? this.#direct : this.#byEnvironment
  }

  /** `direct`, or `via` and the proxy without its login. */
  describe(url: URL): string {
    const proxy = url.protocol === 'https:' ? this.#httpsProxy : this.#httpProxy
    if (proxy === '' || isLoopback(url.hostname) || isExempt(url, this.#noProxy)) return 'direct'
    const { protocol, host } = new URL(proxy)
    return `via ${protocol}//${host}`
  }

  async close(): Promise<void> {
    await Promise.all([this.#direct.destroy(), this.#byEnvironment.destroy()])
  }
}

function proxyUrl(env: NodeJS.ProcessEnv, name: string): string {
  const value = (env[name] ?? env[name.toUpperCase()] ?? '').trim()
  if (value === '') return ''
  const url = (value.includes('://') ? value : `http://${value}`).replace(/^socks5h:/, 'socks5:')
  if (!/^(https?|socks5?):$/.test(URL.parse(url)?.protocol ?? '')) {
    throw new InputError(`${name.toUpperCase()} is not an http, https or socks5 URL.`)
  }
  return url
}

/** Asks undici, so that the route shown is the route taken. It stops before any socket is made. */
function isExempt(url: URL, noProxy: string): boolean {
  let tunnels = false
  const standIn = 'http://proxy.invalid'
  const factory = (_origin: string | URL, options: { connect?: unknown }) => {
    tunnels = typeof options.connect === 'function'
    throw new Error('only asking')
  }
  const agent = new EnvHttpProxyAgent({
    httpProxy: standIn,
    httpsProxy: standIn,
    noProxy,
    proxyTunnel: true,
    factory,
  })
  agent.dispatch(
    { origin: url.origin, path: '/', method: 'GET' },
    { onRequestStart() {}, onResponseError() {} },
  )
  return !tunnels
}
