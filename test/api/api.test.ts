import { readFileSync, statSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import { startPair, startProxy, TOKEN } from '../support/proxy.ts'

const authorization = `Bearer ${TOKEN}`
const GUARDED = ['/wiremeter/api/requests', '/wiremeter/api/usage']

describe('the API', () => {
  it.each(GUARDED)('needs the token for %s', async (path) => {
    const proxy = await startProxy()
    const statuses = await Promise.all(
      [{}, { authorization: 'Bearer wrong' }, { authorization: TOKEN }, { authorization }].map((headers) =>
        proxy.get(path, headers),
      ),
    )
    expect(statuses.map(({ status }) => status)).toEqual([401, 401, 401, 200])
  })

  it.each([...GUARDED, '/metrics'])('refuses a foreign Origin or Host at %s', async (path) => {
    const proxy = await startProxy()
    const { port } = new URL(proxy.url)
    const statusWith = async (headers) => (await proxy.get(path, { authorization, ...headers })).status
    const foreign = [
      { origin: 'https://other.invalid' },
      { origin: 'null' },
      { origin: 'http://127.0.0.1:1' },
      { host: `other.invalid:${port}` },
      { host: '127.0.0.1.other.invalid' },
    ]
    for (const headers of foreign) expect(await statusWith(headers)).toBe(403)
    for (const headers of [
      { origin: proxy.url },
      { host: `localhost:${port}` },
      { 'sec-fetch-mode': 'cors' },
    ])
      expect(await statusWith(headers)).toBe(200)
  })

  it('serves metrics without the token on loopback only', async () => {
    const [local, open] = [await startProxy(), await startProxy({ host: '0.0.0.0', at: '2028-06-01T00:00Z' })]
    expect((await local.get('/metrics', {})).status).toBe(200)
    expect((await open.get('/metrics', {})).status).toBe(401)
    expect((await open.get('/metrics', { authorization, host: 'meter.lan' })).status).toBe(200)
    expect((await open.get('/wiremeter/health', {})).json.problems).toEqual([
      { part: 'calendar', code: 'expired' },
    ])
  })

  it('makes a token at the first start, for its owner alone, and keeps it', async () => {
    const first = await startProxy({ token: undefined })
    const token = readFileSync(first.home.token, 'utf8').trim()
    const second = await startProxy({ token: undefined, home: first.home })
    expect((await second.get(GUARDED[0], { authorization: `Bearer ${token}` })).status).toBe(200)
    expect(process.platform === 'win32' || (statSync(first.home.token).mode & 0o777) === 0o600).toBe(true)
  })

  it.each([
    ['usage?by=colour', /^by: /],
    ['usage?tz=Mars', /^tz: expected a time zone/],
    ['usage?from=someday', /^from: expected a date/],
    ['usage?from=2026-02-01&to=2026-01-01', /range is empty/],
    ['usage?form=2026-01-01', /^form: is not a known key/],
    ['requests?limit=0', /^limit: /],
    ['requests?cursor=x', /^cursor: /],
  ])('names what is wrong with %s', async (query, message) => {
    expect(await (await startProxy()).get(`/wiremeter/api/${query}`)).toMatchObject({
      status: 400,
      json: { error: { message: expect.stringMatching(message) } },
    })
  })

  it('takes an empty parameter for none', async () => {
    expect((await (await startProxy()).usage('by=&from=&to=&tz=')).total).toMatchObject({
      requests: 0,
      cost: { USD: '0' },
    })
  })

  it('never relays its own paths, which may carry the token', async () => {
    const { proxy, provider } = await startPair()
    expect((await proxy.get('/wiremeter/api/unknown')).status).toBe(404)
    expect((await proxy.get('/')).headers.location).toBe('/wiremeter/')
    expect(await proxy.health()).toEqual({
      status: 'ok',
      upstreams: { deepseek: `${provider.url}/` },
      version: expect.any(String),
      ledgerId: expect.stringMatching(/^[0-9a-f]{16}$/),
      waiting: 0,
      paused: false,
      problems: [],
    })
    expect(provider.calls).toEqual([])
  })
})
