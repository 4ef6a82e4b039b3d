import { parseObject } from '../../base/json.ts'
import type { ByteSink } from './decompress.ts'
import { JsonMembers } from './json-members.ts'
import type { Reader, Reading } from './reading.ts'

const MAX_PARSED_BYTES = 1024 * 1024

/** All that any reader needs from a body too large to parse. */
const MEMBERS = [
  'model',
  'usage',
  'error',
  'status',
  'stop_reason',
  'incomplete_details',
  'x_groq',
  'results',
  'content',
  'modelVersion',
  'usageMetadata',
]

/** Hands a reply that is one JSON object to a reader. */
export function jsonBody(reader: Reader, reading: Reading): ByteSink {
  const chunks: Buffer[] = []
  let bytes = 0
  let members: JsonMembers | undefined
  return {
    write(chunk) {
      chunks.push(chunk)
      bytes += chunk.length
      if (bytes <= MAX_PARSED_BYTES) return
      members ??= new JsonMembers(MEMBERS)
      for (const held of chunks.splice(0)) members.write(held)
    },
    close() {
      const skimmed = members?.done ? members.found : null
      const body = members ? skimmed : parseObject(Buffer.concat(chunks).toString())
      if (!body) return
      reader.body(reading, body)
      reading.complete = reading.outputIsFinal = true
    },
  }
}
