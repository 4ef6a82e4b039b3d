import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { atEnd } from '../support/cleanup.ts'
import { launch } from '../support/command.ts'
import { findProgram } from '../support/tools.ts'
import { DRIVERS, write } from './drivers.ts'
import { scriptedProvider } from './scripted-provider.ts'
import { canRunAgents, workplace } from './workplace.ts'

const TMUX = findProgram('tmux')

/** `wiremeter run` on a real terminal, whose last screen stays when it has ended. */
async function inTerminal(client, command, prepare) {
  const provider = await scriptedProvider()
  const place = await workplace([provider.port])
  const env = {
    ...place.env,
    TEST_CLOCK_SHIFT_MS: place.clock.TEST_CLOCK_SHIFT_MS,
    ...DRIVERS[client].setUp(place.user, 'https://api.deepseek.com'),
  }
  prepare(place)
  const socket = ['-S', join(place.user, 'tmux')]
  const tmux = (...args) => spawnSync(TMUX, [...socket, ...args], { encoding: 'utf8' }).stdout
  const metered = place.network.wrap(place.metered(command, ['--upstream', provider.url, '--max', '0.001']))
  const session = [
    'new-session',
    '-d',
    '-x',
    '160',
    '-y',
    '40',
    'sh',
    '-c',
    '"$@"; echo "exit $?"; sleep 100',
    'sh',
    ...metered,
  ]
  await launch(TMUX, [...socket, '-u', ...session], { cwd: place.shop, env }).exited
  atEnd(() => tmux('kill-server'))
  const shows = (pattern) =>
    expect.poll(() => tmux('capture-pane', '-p'), { timeout: 30_000, interval: 200 }).toMatch(pattern)
  const type = async (text) => {
    tmux('send-keys', '-l', text)
    await shows(text)
    await new Promise((resolve) => setTimeout(resolve, 500))
    tmux('send-keys', 'Enter')
  }
  return { place, provider, shows, type }
}

describe.skipIf(!canRunAgents || !TMUX)('on a terminal', { timeout: 120_000 }, () => {
  it("Claude Code shows our status line, and its title call is in the session's project", async () => {
    const { place, provider, shows, type } = await inTerminal('claude-code', ['claude'], ({ user, shop }) =>
      write(join(user, '.claude.json'), {
        hasCompletedOnboarding: true,
        projects: { [shop]: { hasTrustDialogAccepted: true } },
      }),
    )
    await shows(/No calls metered · off-peak, peak in 1\dh/)
    provider.play({ main: [{ ...DRIVERS['claude-code'].shell('sleep 1'), promptTokens: 5500 }] })
    await type('Mend the cart of the shop, please')
    await shows(
      /Session USD 0\.0010 · last turn USD 0\.0010 · off-peak, peak in 1\dh\d\dm · budget --max at 10\d%/,
    )
    await type('/exit')
    await shows(/Cost +USD 0\.0010[^]*exit [03]/)
    const records = (await place.records()).filter(({ outcome }) => outcome === 'ok')
    expect(
      records
        .map(({ purpose, project, turn }) => [purpose, project, turn])
        .toSorted(([a], [b]) => a.localeCompare(b)),
    ).toEqual(['chat', 'chat', 'title'].map((purpose) => [purpose, place.shop, 1]))
  })

  it("Codex's own screen goes through the meter too", async () => {
    const { place, shows, type } = await inTerminal('codex', ['codex'], ({ user }) => {
      const config = join(user, '.codex', 'config.toml')
      write(
        config,
        `${readFileSync(config, 'utf8')}\n[projects.${JSON.stringify(join(user, 'company'))}]\ntrust_level = "trusted"\n`,
      )
    })
    await shows(/deepseek-flash[^]*shop/)
    await type('Mend the cart')
    await shows(/Done\./)
    await type('/quit')
    await shows(/Calls +\d[^]*exit 0/)
    expect(await place.records()).toContainEqual(
      expect.objectContaining({ client: 'codex', project: place.shop, turn: 1, purpose: 'chat' }),
    )
  })
})
