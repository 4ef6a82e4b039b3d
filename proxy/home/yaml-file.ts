import { readFileSync, statSync } from 'node:fs'
import { type Document, isNode, LineCounter, parseDocument } from 'yaml'
import type { z } from 'zod'
import { check, codeOf, InputError, messageOf } from '../contract/input.ts'

const MAX_BYTES = 1024 * 1024

/** Reads and validates a file. Errors name the line and the key, and never quote a value, which may be a secret. */
export function readYamlFile<T>(path: string, schema: z.ZodType<T>): T {
  const lineCounter = new LineCounter()
  // The parser takes a lone CR for text, so one comment would swallow such a file.
  const document = parseDocument(readText(path).replace(/\r\n?/g, '\n'), { lineCounter, prettyErrors: false })
  const place = (offset: number) => `${path}:${lineCounter.linePos(offset).line}`
  const [syntax] = document.errors
  if (syntax) throw new InputError(`${place(syntax.pos[0])}: ${syntax.message}`)
  const checked = check(schema, contentOf(document, path))
  if ('value' in checked) return checked.value
  throw new InputError(
    checked.complaints.map(({ path: key, text }) => `${place(offsetOf(document, key))}: ${text}`).join('\n'),
  )
}

export function readText(path: string): string {
  try {
    if (statSync(path).size > MAX_BYTES) throw new Error('it is larger than 1 MiB')
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path))
  } catch (error) {
    const cause =
      codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA'
        ? 'it is not UTF-8; save it as UTF-8'
        : messageOf(error)
    throw new InputError(`Cannot read ${path}: ${cause}`)
  }
}

function contentOf(document: Document, path: string): unknown {
  try {
    return document.toJS() ?? {}
  } catch (error) {
    throw new InputError(`${path}: ${messageOf(error)}`)
  }
}

/** Where a key stands or, if it is missing, where its parent does. */
function offsetOf(document: Document, key: PropertyKey[]): number {
  const node = document.getIn(key, true)
  if (isNode(node) && node.range) return node.range[0]
  return key.length === 0 ? 0 : offsetOf(document, key.slice(0, -1))
}
