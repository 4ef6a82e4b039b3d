import { StringDecoder } from 'node:string_decoder'
import { createParser, type EventSourceMessage } from 'eventsource-parser'
import { parseObject } from '../../base/json.ts'
import type { ByteSink } from './decompress.ts'
import type { Reader, Reading } from './reading.ts'

/** The last frame of Responses repeats the whole answer. Parsing more would hold up every other stream. */
const MAX_FRAME_CHARACTERS = 8 * 1024 * 1024
const PREAMBLE_CHARACTERS = 4096

/** Feeds the frames of a server-sent event stream to a reader. */
export function eventStream(reader: Reader, reading: Reading): ByteSink {
  const decoder = new StringDecoder()
  /** The end of what came before any frame; null once there is one. */
  let preamble: string | null = ''
  let overflowed = false
  const parser = createParser({
    maxBufferSize: MAX_FRAME_CHARACTERS,
    onEvent: read,
    onComment: () => reading.keepAlives++,
    onError: (error) => (overflowed ||= error.type === 'max-buffer-size-exceeded'),
  })

  function feed(text: string): void {
    parser.feed(text)
    if (!overflowed) return
    overflowed = false
    parser.reset()
  }

  function read({ data, event }: EventSourceMessage): void {
    if (reading.sawLastFrame) return
    preamble = null
    if (data.startsWith('[DONE]')) {
      reading.complete = reading.sawLastFrame = true
      return
    }
    const frame = parseObject(data)
    if (frame) reader.frame(reading, frame, event)
    else if (event === 'error') reading.error ??= 'provider_error'
  }

  return {
    write(chunk) {
      const text = decoder.write(chunk)
      feed(text)
      if (preamble !== null) preamble = (preamble + text).slice(-PREAMBLE_CHARACTERS)
    },
    close() {
      // Some servers leave out the last blank line. Half a frame is no JSON, so it is still ignored.
      feed('\n\n')
      // A queue that times out can follow its keep-alives with a bare error.
      const bare = /^\{[^]*/m.exec(preamble ?? '')?.[0]
      if (bare) read({ data: bare })
    },
  }
}
