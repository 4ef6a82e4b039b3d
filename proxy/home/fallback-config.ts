import type { z } from 'zod'
import { type Message, orNull } from '../base/errors.ts'
import { objectOf } from '../base/json.ts'
import { yamlOf } from '../base/yaml.ts'
import { anyRefuses } from '../contract/budget-terms.ts'
import type { Config } from '../contract/config.ts'
import { msg } from '../contract/messages/index.ts'
import { check } from '../contract/validation.ts'
import type { Documents } from './documents.ts'
import { parseYaml } from './yaml-text.ts'

/** A config that is used although the file has an error. */
export interface Fallback {
  config: Config
  /** What the user is told of it. */
  standIn: Message
}

/**
 * The last good config or, before there has been one, the parts of this one that are sound.
 * Null if that would drop a budget that refuses: then no call may pass unless the user says so.
 */
export function fallbackConfig({ config, copies }: Documents, schema: z.ZodType<Config>): Fallback | null {
  const lastGood = orNull(() => {
    const text = copies?.config.read() ?? null
    return text === null ? null : parseYaml('', text, schema)
  })
  if (lastGood) return { config: lastGood, standIn: msg('last_good_config') }

  const yaml = orNull(() => yamlOf(config.read() ?? ''))
  const written = objectOf(orNull((): unknown => yaml?.toJS()))
  // After a syntax error the parser guesses, and a guess must not choose an upstream or a team.
  const sound = soundParts(yaml?.errors.length === 0 ? written : {}, schema)
  if (!sound || (anyRefuses(written.budgets) && !anyRefuses(sound.budgets))) return null
  return { config: sound, standIn: msg('default_config') }
}

/** Leaves out each top-level key that has an error, until the rest is valid. */
function soundParts(written: object, schema: z.ZodType<Config>): Config | null {
  const checked = check(schema, written)
  if ('value' in checked) return checked.value
  const entries = Object.entries(written)
  const sound = entries.filter(([key]) => checked.issues.every(({ path }) => path[0] !== key))
  return sound.length < entries.length ? soundParts(Object.fromEntries(sound), schema) : null
}
