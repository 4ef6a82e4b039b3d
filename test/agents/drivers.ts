// How each real agent is set up and given a task, and what its tools are called.
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { DSH } from '../support/fetch-dsh.ts'
import { SUBAGENT_TASK } from './scripted-provider.ts'

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, typeof text === 'string' ? text : JSON.stringify(text))
}

const flags = (...names) => Object.fromEntries(names.map((name) => [name, '1']))
const KEY = 'sk-test-marker'
/** Above where each agent compacts, as `setUp` leaves it. */
const FULL = { promptTokens: 95_000 }

export const DRIVERS = {
  'claude-code': {
    /** `origin` stands where DeepSeek's would. Returns the variables. */
    setUp(home, origin) {
      write(join(home, '.claude', 'settings.json'), {
        env: { ANTHROPIC_BASE_URL: `${origin}/anthropic`, ANTHROPIC_MODEL: 'deepseek-flash' },
        permissions: { allow: ['Bash', 'Agent'] },
      })
      return {
        ANTHROPIC_AUTH_TOKEN: KEY,
        ...flags('CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC', 'DISABLE_TELEMETRY', 'DISABLE_AUTOUPDATER'),
      }
    },
    start: (task) => ['claude', '-p', task],
    resume: (task) => ['claude', '-p', '-c', task],
    compact: ['claude', '-p', '-c', '/compact'],
    shell: (command) => ({ name: 'Bash', input: { command, description: 'Runs it' } }),
    delegate: [
      {
        name: 'Agent',
        input: {
          description: 'Counts',
          prompt: SUBAGENT_TASK,
          subagent_type: 'general-purpose',
          run_in_background: false,
        },
      },
    ],
  },

  codex: {
    setUp(home, origin) {
      write(
        join(home, '.codex', 'config.toml'),
        `model = "deepseek-flash"
        model_provider = "deepseek"
        model_auto_compact_token_limit = 90000
        sandbox_mode = "danger-full-access"
        check_for_update_on_startup = false
        analytics.enabled = false
        [model_providers.deepseek]
        name = "deepseek"
        base_url = "${origin}/"
        wire_api = "responses"
        env_key = "DEEPSEEK_API_KEY"`,
      )
      return { DEEPSEEK_API_KEY: KEY }
    },
    start: (task) => ['codex', 'exec', '--skip-git-repo-check', task],
    resume: (task) => ['codex', 'exec', '--skip-git-repo-check', 'resume', '--last', task],
    fill: FULL,
    shell: (cmd) => ({ name: 'exec_command', input: { cmd } }),
    delegate: [
      { name: 'spawn_agent', namespace: 'multi_agent_v1', input: { message: SUBAGENT_TASK } },
      ({ input }) => ({
        name: 'wait_agent',
        namespace: 'multi_agent_v1',
        input: { targets: [JSON.parse(input.at(-1).output).agent_id], timeout_ms: 60_000 },
      }),
    ],
  },

  opencode: {
    setUp(home, origin) {
      const models = { 'deepseek-flash': { limit: { context: 90_000, output: 2000 } } }
      write(join(home, '.config', 'opencode', 'opencode.json'), {
        model: 'deepseek/deepseek-flash',
        provider: { deepseek: { options: { baseURL: `${origin}/v1` }, models } },
      })
      const off = ['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS', 'SHARE']
      return {
        DEEPSEEK_API_KEY: KEY,
        npm_config_offline: 'true',
        ...flags(...off.map((name) => `OPENCODE_DISABLE_${name}`)),
      }
    },
    start: (task) => ['opencode', 'run', task],
    resume: (task) => ['opencode', 'run', '-c', task],
    fill: FULL,
    shell: (command) => ({ name: 'bash', input: { command, description: 'Runs it' } }),
    delegate: [
      { name: 'task', input: { description: 'Counts', prompt: SUBAGENT_TASK, subagent_type: 'general' } },
    ],
  },

  dsh: {
    setUp(home, origin) {
      write(join(home, '.dsh', 'cordis.patch.yml'), [{ id: 'compaction-basic', config: { retainTokens: 1 } }])
      return {
        DSH_HOME: join(home, '.dsh'),
        DSH_TELEMETRY_MODE: 'DISABLED',
        DSH_PERMISSION_MODE: 'danger-full-access',
        DEEPSEEK_API_KEY: KEY,
        DEEPSEEK_BASE_URL: `${origin}/anthropic`,
        DEEPSEEK_SEARCH_BASE_URL: `${origin}/anthropic/v1`,
      }
    },
    start: (task) => [DSH, 'headless', task],
    resume: (task, session) => [DSH, 'headless', '--session-id', session, task],
    fill: { promptTokens: 950_000 },
    shell: (command) => ({ name: 'bash', input: { command, description: 'Runs it' } }),
    // A subagent works in the background, and its result would start a turn of its own if the agent were idle by then.
    delegate: [
      { name: 'subagent', input: { description: 'Counts', prompt: SUBAGENT_TASK } },
      {
        name: 'bash',
        input: { command: 'until [ -e ../counted ]; do sleep 0.1; done; sleep 2', description: 'Waits' },
      },
    ],
    search: { name: 'web_search', input: { queries: ['carts'] } },
  },
}
