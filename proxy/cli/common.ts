import { existsSync } from 'node:fs'
import { InputError, type Message } from '../base/errors.ts'
import { UpstreamUrl } from '../contract/fields.ts'
import { check } from '../contract/validation.ts'
import { homeAt } from '../home/paths.ts'
import type { Settings, SettingsSource } from '../home/settings.ts'
import type { StoreSource } from '../ledger/store.ts'

export const EXIT = { done: 0, failed: 1, badInput: 2, capped: 3 } as const

/** The flags of every command. */
export interface CommonOptions {
  home?: string
  config?: string
  /** A collector's, in place of the home's ledger. */
  database?: string
}

export interface ListenOptions extends CommonOptions {
  host: string
  port: number
  upstream?: string
}

/** What a report is made from. */
export interface Opened {
  source: StoreSource
  settings: Settings
  /** Why its figures may be short or wrong. */
  shortfall: Message[]
  salt: () => string | null
}

export function sourceOf({ home, config }: CommonOptions, upstream?: string): SettingsSource {
  const checked = check(UpstreamUrl.optional(), upstream)
  if ('issues' in checked) throw new InputError(`--upstream: ${checked.issues[0]?.detail.message}`)
  return { home: homeAt(home), configFile: config, upstream }
}

/** A collector has no home, so that of a proxy on the same machine lends its config only if it is named. */
export function collectorConfigOf({ home, config }: CommonOptions): string | undefined {
  return config ?? (home !== undefined && existsSync(homeAt(home).config) ? homeAt(home).config : undefined)
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2))
}
