import { InputError } from '../../base/errors.ts'
import type { Launch, Launcher } from './launcher.ts'

const VARIABLES = [
  'OPENAI_BASE_URL',
  'OPENAI_API_BASE',
  'ANTHROPIC_BASE_URL',
  'ANTHROPIC_API_BASE',
  'DEEPSEEK_BASE_URL',
  'DEEPSEEK_API_BASE',
  'DEEPSEEK_SEARCH_BASE_URL',
]

/**
 * Only those that are set. A script may fill the others from a file or a default of its own, and a value from us would
 * then send its key to another provider.
 */
export async function sdkVariables({ env, via }: Launch): Promise<NodeJS.ProcessEnv> {
  const redirected: NodeJS.ProcessEnv = {}
  for (const name of VARIABLES) {
    const url = env[name]?.trim()
    if (url) redirected[name] = await via(url, name)
  }
  return redirected
}

/** Any script that reads the SDKs' variables. */
export const sdks: Launcher = {
  title: 'the command',
  command: '',
  async redirect(launch) {
    const env = await sdkVariables(launch)
    if (Object.keys(env).length > 0) return { env }
    throw new InputError(
      'no base URL is set. Set OPENAI_BASE_URL or ANTHROPIC_BASE_URL to its provider, such as https://api.deepseek.com',
    )
  },
}
