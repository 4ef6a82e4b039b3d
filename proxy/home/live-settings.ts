import { stat } from 'node:fs/promises'
import { messageOf } from '../contract/input.ts'
import { loadSettings, type Settings, settingsFiles, type SettingsSource } from './settings.ts'

const POLL_MS = 200

interface Hooks {
  /** Throws if settings that are valid by themselves cannot be used. */
  vet(settings: Settings): Promise<void>
  changed(): void
}

/** Follows edits to the config and the price files. A bad edit leaves the last good settings in force. */
export class LiveSettings {
  current: Settings
  failure: string | null = null
  readonly #source: SettingsSource
  #timer: NodeJS.Timeout | undefined
  #hooks: Hooks | undefined

  constructor(source: SettingsSource) {
    this.#source = source
    this.current = loadSettings(source)
  }

  /** Polls, since editors replace files and watchers differ by system. */
  watch(hooks: Hooks): void {
    this.#hooks = hooks
    const files = Object.values(settingsFiles(this.#source))
    let applied: string | undefined
    let previous: string | undefined
    const poll = async () => {
      const stamp = (await Promise.all(files.map(stampOf))).join()
      // An editor may be halfway through a save, so a change has to hold for two polls.
      if (stamp === previous && stamp !== applied) {
        applied = stamp
        await this.reload()
      }
      previous = stamp
      this.#timer?.refresh()
    }
    this.#timer = setTimeout(() => void poll(), POLL_MS).unref()
  }

  close(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
  }

  async reload(): Promise<void> {
    try {
      const settings = loadSettings(this.#source)
      await this.#hooks?.vet(settings)
      this.current = settings
      this.failure = null
    } catch (error) {
      this.failure = messageOf(error)
    }
    this.#hooks?.changed()
  }
}

function stampOf(path: string): Promise<string> {
  return stat(path).then(
    ({ ino, size, ctimeMs }) => `${ino} ${size} ${ctimeMs}`,
    () => 'absent',
  )
}
