import { createReadStream } from 'node:fs'
import { InputError } from '../contract/input.ts'
import { importJsonLines } from '../reports/import.ts'
import { type CommonOptions, EXIT, sourceOf } from './common.ts'
import { count, plural, printable } from './format.ts'
import { withStore } from './with-store.ts'

const MAX_NAMED_LINES = 20

export function importRecords(options: CommonOptions, paths: string[]): Promise<number> {
  return withStore(sourceOf(options).home, async (store) => {
    const result = { added: 0, known: 0, bad: 0 }
    let unreadFiles = 0
    for (const path of paths) {
      const nameBadLine = (line: number, cause: string) => {
        if (result.bad <= MAX_NAMED_LINES) console.error(printable(`${path}:${line}: ${cause}`))
      }
      try {
        await importJsonLines(
          store,
          path === '-' ? process.stdin : createReadStream(path),
          result,
          nameBadLine,
        )
      } catch (error) {
        if (!(error instanceof InputError)) throw error
        unreadFiles++
        console.error(printable(`wiremeter: cannot import ${path}: ${error.message}.`))
      }
    }
    const skipped =
      result.bad > 0 ? ` Skipped ${plural(result.bad, 'bad line')}; correct and import again.` : ''
    console.log(
      `Imported ${plural(result.added, 'record')}; ${count(result.known)} already in the ledger.${skipped}`,
    )
    return result.bad + unreadFiles > 0 ? EXIT.badInput : EXIT.done
  })
}
