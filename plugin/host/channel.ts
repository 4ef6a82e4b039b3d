import { ApiError } from '../../proxy/base/errors.ts'
import { type JsonObject, objectOf } from '../../proxy/base/json.ts'
import type { FORWARDED_ROUTES } from '../../proxy/contract/api.ts'
import { CHANNEL, type Feed } from '../../proxy/contract/feed.ts'
import { errorBodyOf, msg } from '../../proxy/contract/messages/index.ts'
import type { Connection } from '../../proxy/contract/plugin.ts'
import type { FetchRoute } from './dsh.ts'
import { askMeter } from './loopback.ts'

const BATCH_MS = 60
const HEARTBEAT_MS = 25_000

export type ForwardedRoute = (typeof FORWARDED_ROUTES)[number]

/** What the page can ask of the host itself. */
type Actions = Record<string, (input: JsonObject) => Promise<void> | void>

/** Serves the page through DSH's logged-in channel. The token is added here, and never goes to the page. */
export class Channel {
  readonly #forwarded: ForwardedRoute[]
  readonly #feed: () => Feed
  readonly #connection: () => Promise<Connection | null>
  readonly #listeners = new Map<ReadableStreamDefaultController<Uint8Array>, NodeJS.Timeout>()
  readonly #actions: Actions
  #timer: NodeJS.Timeout | undefined

  constructor(
    forwarded: ForwardedRoute[],
    feed: () => Feed,
    connection: () => Promise<Connection | null>,
    actions: Actions,
  ) {
    this.#forwarded = forwarded
    this.#actions = actions
    this.#feed = feed
    this.#connection = connection
  }

  get routes(): FetchRoute[] {
    const route = (name: string, method: string, fetch: FetchRoute['fetch']): FetchRoute => ({
      path: `/${CHANNEL}/${name}`,
      methods: [method],
      requestBody: 'buffered',
      fetch,
    })
    return [
      route('feed', 'GET', (request) => this.#stream(request.signal)),
      ...Object.entries(this.#actions).map(([name, act]) =>
        route(name, 'POST', (request) => this.#act(act, request)),
      ),
      ...this.#forwarded.map(({ name, method }) =>
        route(name, method, (request) => this.#forward(name, request)),
      ),
    ]
  }

  /** Tells the pages of a change, in batches. */
  publish(): void {
    if (this.#listeners.size === 0 || this.#timer) return
    this.#timer = setTimeout(() => {
      this.#timer = undefined
      for (const listener of this.#listeners.keys()) this.#send(listener)
    }, BATCH_MS).unref()
  }

  close(): void {
    for (const listener of this.#listeners.keys()) if (this.#forget(listener)) listener.close()
  }

  /** Each message holds the whole state, so a page that has fallen behind can skip some. */
  #send(listener: ReadableStreamDefaultController<Uint8Array>): void {
    if ((listener.desiredSize ?? 0) > 0)
      listener.enqueue(Buffer.from(`data: ${JSON.stringify(this.#feed())}\n\n`))
  }

  #forget(listener: ReadableStreamDefaultController<Uint8Array>): boolean {
    clearInterval(this.#listeners.get(listener))
    return this.#listeners.delete(listener)
  }

  #stream(signal: AbortSignal): Response {
    let own: ReadableStreamDefaultController<Uint8Array>
    const source = {
      start: (listener: typeof own) => {
        own = listener
        this.#listeners.set(listener, setInterval(() => this.#send(listener), HEARTBEAT_MS).unref())
        this.#send(listener)
        // DSH reads on after its client has left, until the stream ends.
        signal.addEventListener('abort', () => this.#forget(listener) && listener.close())
      },
      cancel: () => void this.#forget(own),
    }
    return new Response(new ReadableStream(source, { highWaterMark: 64 }), {
      headers: { 'content-type': 'text/event-stream', 'cache-control': 'no-store' },
    })
  }

  async #act(act: Actions[string], request: Request): Promise<Response> {
    try {
      await act(objectOf(await request.json()))
      this.publish()
      return Response.json({})
    } catch (error) {
      return Response.json({ error: { ...errorBodyOf(error, ''), code: 'refused' } }, { status: 409 })
    }
  }

  async #forward(name: string, request: Request): Promise<Response> {
    const headers = { 'content-type': 'application/json', 'cache-control': 'no-store' }
    try {
      const connection = await this.#connection()
      if (!connection) throw new Error('down')
      const response = await askMeter(connection, name + new URL(request.url).search, {
        method: request.method,
        headers: { 'content-type': request.headers.get('content-type') ?? 'text/plain' },
        signal: request.signal,
        ...(request.method === 'POST' && { body: await request.arrayBuffer() }),
      })
      const described = [...response.headers].filter(
        ([header]) => header === 'content-type' || header === 'content-disposition',
      )
      return new Response(response.body, {
        status: response.status,
        headers: { ...headers, ...Object.fromEntries(described) },
      })
    } catch {
      return Response.json(
        { error: errorBodyOf(new ApiError(503, 'meter_down', msg('meter_down')), '') },
        { status: 503, headers },
      )
    }
  }
}
