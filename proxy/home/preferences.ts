import { parseInput } from '../contract/input.ts'
import { Preferences } from '../contract/widget.ts'
import { readJsonFile, writeJsonFile } from './json-file.ts'

const { shape } = Preferences

/** One bad value does not cost the others. */
const Stored = Preferences.extend({
  currency: shape.currency.catch(null),
  conversions: shape.conversions.catch([]),
  hideAmounts: shape.hideAmounts.catch(false),
  publicPort: shape.publicPort.catch(false),
})

/** The choices made in the widget, shared by all processes of a home. */
export class PreferenceFile {
  readonly #path: string
  #lastChange: Promise<unknown> = Promise.resolve()

  constructor(path: string) {
    this.#path = path
  }

  async read(): Promise<Preferences> {
    return Stored.parse((await readJsonFile(this.#path)) ?? {})
  }

  change(input: unknown): Promise<Preferences> {
    const changes = parseInput(Preferences.partial().strict(), input)
    const changed = this.#lastChange.then(async () => {
      await writeJsonFile(this.#path, { ...(await readJsonFile(this.#path)), ...changes })
      return this.read()
    })
    this.#lastChange = changed.catch(() => {})
    return changed
  }
}
