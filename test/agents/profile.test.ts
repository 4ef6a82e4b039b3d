import { appendFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { describe, expect, it } from 'vitest'
import { wiremeter } from '../support/command.ts'
import { hasOracle, trueCounts } from '../support/oracle.ts'
import { judge } from '../support/profile-judge.ts'
import { seeded, textsFor } from '../support/texts.ts'
import { DRIVERS, write } from './drivers.ts'
import { scriptedProvider } from './scripted-provider.ts'
import { canRunAgents, workplace } from './workplace.ts'

const MCP = [process.execPath, fileURLToPath(new URL('mcp-server.js', import.meta.url))]

/** An agent in front of a provider that counts with DeepSeek's encoder. `work` is one session that reads five files. */
async function setUp(client) {
  const [driver, countsOf] = [DRIVERS[client], trueCounts()]
  const provider = await scriptedProvider(countsOf)
  const place = await workplace([provider.port])
  const env = driver.setUp(place.user, 'https://api.deepseek.com')
  const files = Object.entries(textsFor(seeded(3))).map(
    ([name, textOf]) => (write(join(place.shop, name), textOf(7000)), name),
  )
  const ask = async (...args) => JSON.parse((await wiremeter(place.home, [...args, '--json'])).stdout)
  const work = async (name, more = []) => {
    countsOf.forget()
    provider.play({
      main: [...files.map((file) => driver.shell(`cat ${file}`)), ...more],
      subagent: [driver.shell('touch ../counted; cat log')],
    })
    const command = place.metered(driver.start('Read the files'), [
      '--upstream',
      provider.url,
      '--name',
      name,
    ])
    expect(await place.start(command, place.shop, env)).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/Spent on +\w.*\n +\w.*\n +\w/),
    })
    return Number((await ask('report', '--run', name)).total.cost.USD)
  }
  const editJson = (path, edit) => {
    const settings = JSON.parse(readFileSync(join(place.user, path)))
    edit(settings)
    write(join(place.user, path), settings)
  }
  return { driver, provider, place, ask, work, editJson }
}

const OPENCODE = '.config/opencode/opencode.json'
const CLAUDE = '.claude/settings.json'

/** Each sets up something to advise on, and gives the code of that advice and what makes the advised change. */
const CHANGES = {
  "opencode's unused MCP server": [
    'opencode',
    ({ editJson }) => {
      editJson(OPENCODE, (config) => (config.mcp = { warehouse: { type: 'local', command: MCP } }))
      return [
        { code: 'unused_tools', server: 'warehouse' },
        () => editJson(OPENCODE, (config) => (config.mcp.warehouse.enabled = false)),
      ]
    },
  ],
  "Codex's unused MCP server": [
    'codex',
    ({ place }) => {
      const add = (text) => appendFileSync(join(place.user, '.codex', 'config.toml'), `\n${text}`)
      add(
        `[mcp_servers.warehouse]\nrequired = true\ncommand = ${JSON.stringify(MCP[0])}\nargs = ${JSON.stringify(MCP.slice(1))}`,
      )
      return [{ code: 'unused_tools', server: 'warehouse' }, () => add('enabled = false')]
    },
  ],
  "opencode's own unused tools": [
    'opencode',
    ({ editJson }) => {
      // On Flash they are a trifle.
      editJson(OPENCODE, (config) => delete config.model)
      const off = (tools) => Object.fromEntries(tools.split(', ').map((name) => [name, false]))
      return [
        { code: 'unused_tools', server: '' },
        ({ tools }) => editJson(OPENCODE, (config) => (config.tools = off(tools))),
      ]
    },
  ],
  "Claude Code's own unused tools": [
    'claude-code',
    ({ editJson }) => [
      { code: 'unused_tools', server: '' },
      ({ tools }) =>
        editJson(
          CLAUDE,
          (settings) => (settings.permissions = { ...settings.permissions, deny: tools.split(', ') }),
        ),
    ],
    // Its lists of skills and agents go with those tools.
    1.5,
  ],
  "Claude Code's default model": [
    'claude-code',
    ({ editJson }) => {
      editJson(CLAUDE, ({ env }) => delete env.ANTHROPIC_MODEL)
      const flash = {
        ANTHROPIC_MODEL: 'deepseek-flash[1m]',
        ANTHROPIC_DEFAULT_OPUS_MODEL: 'deepseek-flash[1m]',
      }
      return [{ code: 'default_model' }, () => editJson(CLAUDE, ({ env }) => Object.assign(env, flash))]
    },
  ],
  "opencode's default model": [
    'opencode',
    ({ editJson }) => {
      editJson(OPENCODE, (config) => delete config.model)
      return [
        { code: 'default_model' },
        () => editJson(OPENCODE, (config) => (config.model = 'deepseek/deepseek-flash')),
      ]
    },
  ],
}

describe.skipIf(!canRunAgents || !hasOracle)("judged by DeepSeek's encoder", { timeout: 180_000 }, () => {
  it.for(Object.keys(DRIVERS))("the real %s's profile has its cost in the right rows", async (client) => {
    const { driver, provider, ask, work } = await setUp(client)
    await work('first', driver.delegate)
    const { inWrongRow, worstRow } = judge(client, provider.billed, (await ask('profile')).rows)
    expect(inWrongRow).toBeLessThanOrEqual(2)
    expect(worstRow).toBeLessThanOrEqual(6)
  })

  it.for(Object.entries(CHANGES))(
    'the advice on %s saves what it says',
    async ([name, [client, prepare, most = 1.1]]) => {
      const parts = await setUp(client)
      const [{ code, ...params }, change] = prepare(parts)
      const before = await parts.work('before')
      const { advice } = await parts.ask('advise')
      expect(advice).toContainEqual(
        expect.objectContaining({ code, params: expect.objectContaining({ client, ...params }) }),
      )
      const item = advice.find((one) => one.code === code && one.params.server === params.server)
      change(item.params)
      const ratio = (before - (await parts.work('after'))) / Number(item.saving.USD)
      if (process.env.PROFILE_FIGURES) console.log(name, ratio)
      expect(ratio).toBeGreaterThan(0.9)
      expect(ratio).toBeLessThan(most)
    },
  )
})
