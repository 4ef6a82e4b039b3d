// Each case runs an agent twice, without the meter and with it. The same provider has to get the call, and the key.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { BIN, serve } from '../support/command.ts'
import { freePort } from '../support/tools.ts'
import { DRIVERS, write } from './drivers.ts'
import { scriptedProvider } from './scripted-provider.ts'
import { canRunAgents, workplace } from './workplace.ts'

const claudeAt = (url) => ({ env: { ANTHROPIC_BASE_URL: `${url}/anthropic` } })
const codexAt = (url, name = 'deepseek') =>
  `[model_providers.${name}]\nname = "x"\nbase_url = "${url}/v1"\nwire_api = "responses"\nenv_key = "DEEPSEEK_API_KEY"\n`
const opencodeAt = (url) => ({ provider: { deepseek: { options: { baseURL: `${url}/v1` } } } })

/** The user's own settings name the first provider. A case adds something that names the second, `url`. */
const CASES = {
  'claude-code': {
    "the user's settings win over the shell": ({ url }) => ({ env: claudeAt(url).env, winner: 0 }),
    "a project's local settings win over the user's": ({ url, shop }) => {
      write(join(shop, '.claude', 'settings.local.json'), `\uFEFF${JSON.stringify(claudeAt(url))}\r\n`)
      return { winner: 1 }
    },
    'settings that are switched off count for nothing': ({ url, shop }) => {
      write(join(shop, '.claude', 'settings.json'), claudeAt(url))
      return { args: ['--setting-sources', 'user'], winner: 0 }
    },
    'a file of --settings wins over all': ({ url, shop }) => {
      write(join(shop, 'mine.json'), claudeAt(url))
      return { args: ['--settings=mine.json'], winner: 1 }
    },
  },
  codex: {
    'a profile chooses another provider': ({ url, user }) => {
      write(join(user, '.codex', 'work.config.toml'), `model_provider = "work"\n${codexAt(url, 'work')}`)
      return { args: ['-p', 'work'], winner: 1 }
    },
    '-c after the subcommand wins': ({ url }) => ({
      args: ['-c', `model_providers.deepseek.base_url=${url}/v1`],
      winner: 1,
    }),
    'another -c leaves the provider alone': () => ({
      args: ['-c', 'model_reasoning_effort="low"'],
      winner: 0,
    }),
    "a project's config cannot choose the provider": ({ url, user, shop }) => {
      write(
        join(shop, '.codex', 'config.toml'),
        `model_provider = "work"\n${codexAt(url, 'work')}${codexAt(url)}`,
      )
      const config = join(user, '.codex', 'config.toml')
      write(
        config,
        `${readFileSync(config, 'utf8')}\n[projects.${JSON.stringify(join(user, 'company'))}]\ntrust_level = "trusted"\n`,
      )
      return { winner: 0 }
    },
  },
  opencode: {
    "a project's config, with comments and a variable, wins over the user's": ({ url, shop }) => {
      write(join(shop, 'opencode.jsonc'), `// Ours\n${JSON.stringify(opencodeAt('{env:WORK_URL}'))}`)
      return { env: { WORK_URL: url }, winner: 1 }
    },
  },
  dsh: {
    "a profile's own address wins over the variable, and cannot be followed": ({ url, shop }) => {
      write(join(shop, 'work.yml'), [{ id: 'llm-deepseek', config: { baseURL: `${url}/anthropic` } }])
      return { args: ['--patch', 'work.yml'], winner: 1, problem: /cannot be metered here: its profile sets/ }
    },
  },
}

describe.skipIf(!canRunAgents)('a call goes where it would have gone', { timeout: 120_000 }, () => {
  const cases = Object.entries(CASES).flatMap(([client, all]) =>
    Object.entries(all).map((entry) => [client, ...entry]),
  )
  it.for(cases)('%s: %s', async ([client, , prepare]) => {
    const providers = [await scriptedProvider(), await scriptedProvider()]
    const place = await workplace(providers.map(({ port }) => port))
    const own = DRIVERS[client].setUp(place.user, providers[0].url)
    const { args = [], env, winner, problem } = prepare({ ...place, url: providers[1].url })
    const command = DRIVERS[client].start('Hello').toSpliced(2, 0, ...args)
    const callsOf = async (words) => {
      const result = await place.start(words, place.shop, { ...own, ...env })
      expect(result).toMatchObject({ code: 0 })
      return [providers.map(({ calls }) => calls.splice(0).map(({ url }) => url)), result.stderr]
    }
    const [bare] = await callsOf(command)
    expect(bare.map(({ length }) => length > 0)).toEqual([winner === 0, winner === 1])
    const [metered, said] = await callsOf(place.metered(command))
    expect(metered).toEqual(bare)
    expect(said).toMatch(problem ?? /Calls +\d/)
    expect(await place.records()).toHaveLength(problem ? 0 : bare[winner].length)
  })

  it('and is recorded once if that is a running proxy of the same home, which doctor tells from going around it', async () => {
    const [provider, port] = [await scriptedProvider(), await freePort()]
    const place = await workplace([provider.port, port])
    const proxy = await serve(place.home, provider.url, { port })
    const env = {
      ...DRIVERS['claude-code'].setUp(place.user, proxy.url),
      ...DRIVERS.opencode.setUp(place.user, proxy.url),
    }
    DRIVERS.codex.setUp(place.user, 'https://api.deepseek.com')
    const { stderr } = await place.start(
      place.metered(['claude', '-p', 'Hello'], ['--name', 'once']),
      place.shop,
      env,
    )
    expect(stderr).toMatch(/Calls +1\n/)
    expect(await place.records()).toMatchObject([{ upstream: 'deepseek', run: 'once' }])

    const doctor = [process.execPath, BIN, 'doctor', '--home', place.home.directory, '--port', String(port)]
    const lines = (await place.start(doctor, place.shop, env)).stdout.split('\n')
    expect(lines.filter((line) => /^\w+ +(client|upstream)/.test(line))).toEqual([
      `ok    upstream  deepseek at ${provider.url} (direct), as the running proxy has it, answers`,
      'ok    client    Claude Code goes through the proxy',
      expect.stringMatching(
        /^warn  client    Codex goes around the proxy, to https:\/\/api.deepseek.com \(.*config.toml\)\. Start it with/,
      ),
      'ok    client    opencode goes through the proxy',
    ])
  })
})

it.skipIf(!canRunAgents)("import says what each real agent's log is", { timeout: 120_000 }, async () => {
  const provider = await scriptedProvider()
  const place = await workplace([provider.port])
  for (const driver of [DRIVERS['claude-code'], DRIVERS.codex, DRIVERS.opencode])
    await place.start(driver.start('Hello'), place.shop, driver.setUp(place.user, provider.url))
  const fileIn = (folder, ending) =>
    join(
      place.user,
      folder,
      readdirSync(join(place.user, folder), { recursive: true }).find((name) => name.endsWith(ending)),
    )
  const paths = [
    fileIn('.claude/projects', '.jsonl'),
    fileIn('.codex/sessions', '.jsonl'),
    fileIn('.local/share/opencode', 'opencode.db'),
    join(place.user, '.codex', 'sessions'),
  ]
  const { code, stderr } = await place.start(
    [process.execPath, BIN, 'import', '--home', place.home.directory, ...paths],
    place.shop,
  )
  expect([
    code,
    ...stderr
      .trim()
      .split('\n')
      .map((line) => /: (it (is|holds) .*?)\./.exec(line)?.[1]),
  ]).toEqual([
    2,
    'it is a Claude Code session log',
    'it is a Codex session log',
    "it is opencode's database",
    'it holds a Codex session log',
  ])
})
