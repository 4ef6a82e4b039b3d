import { createWriteStream, openSync } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import * as z from 'zod'
import { Range } from '../contract/api.ts'
import { codeOf, InputError, messageOf, parseInput } from '../contract/input.ts'
import { OWNER_ONLY } from '../home/paths.ts'
import { loadSettings } from '../home/settings.ts'
import { EXPORT_FORMATS, exportStream } from '../reports/export.ts'
import { allRequests } from '../reports/requests.ts'
import { type CommonOptions, EXIT, sourceOf } from './common.ts'
import { withStore } from './with-store.ts'

interface ExportOptions extends CommonOptions, Range {
  format: string
  out?: string
}

const Flags = z.object({ ...Range.shape, format: z.string().toLowerCase().pipe(z.enum(EXPORT_FORMATS)) })

export function exportRecords(options: ExportOptions): Promise<number> {
  const { format, ...range } = parseInput(Flags, options, '--')
  const source = sourceOf(options)
  const settings = loadSettings(source)
  return withStore(source.home, async (store, shortfall) => {
    const output =
      options.out === undefined ? process.stdout : createWriteStream('', { fd: createNew(options.out) })
    try {
      await pipeline(exportStream(allRequests(store, range, settings), format), output)
    } catch (error) {
      if (codeOf(error) === 'EPIPE') return EXIT.done
      throw error instanceof Error && 'syscall' in error
        ? new InputError(`The export is incomplete: ${error.message}`)
        : error
    }
    if (shortfall !== null) console.error(`wiremeter: ${shortfall}`)
    return shortfall === null ? EXIT.done : EXIT.failed
  })
}

function createNew(path: string): number {
  try {
    return openSync(path, 'wx', OWNER_ONLY)
  } catch (error) {
    throw new InputError(
      codeOf(error) === 'EEXIST'
        ? `${path} exists already. Name a new file.`
        : `Cannot write ${path}: ${messageOf(error)}`,
    )
  }
}
