import { BrotliDecompress, Unzip, ZstdDecompress } from 'minizlib'

export interface ByteSink {
  write(chunk: Buffer): void
  close(): void
}

const SLICE_BYTES = 1024
// Each decoder writes its own defaults into its options.
const options = () => ({ maxOutputLength: 64 * 1024 * 1024, flush: undefined })

// These unpack at once, not on the thread pool, so a record is settled before its last frame is forwarded.
const DECODERS = new Map<string, () => Unzip | BrotliDecompress | ZstdDecompress>([
  ['gzip', () => new Unzip(options())],
  ['x-gzip', () => new Unzip(options())],
  ['deflate', () => new Unzip(options())],
  ['br', () => new BrotliDecompress(options())],
  ['zstd', () => new ZstdDecompress(options())],
])

/** Undoes a `content-encoding` in front of a sink. Calls `failed` if it is unknown or the bytes are damaged. */
export function decompress(
  contentEncoding: string | undefined,
  sink: ByteSink,
  failed: () => void,
): ByteSink {
  if (contentEncoding === undefined) return sink
  const codings = contentEncoding.toLowerCase().match(/[\w-]+/g) ?? []
  return codings
    .filter((coding) => coding !== 'identity')
    .reduce((next, coding) => undo(coding, next, failed), sink)
}

function undo(coding: string, sink: ByteSink, failed: () => void): ByteSink {
  const decoder = DECODERS.get(coding)?.()
  if (!decoder) return { write: failed, close: () => sink.close() }
  decoder.on('error', failed).on('data', (chunk) => sink.write(chunk))
  return {
    write(chunk) {
      // Small slices bound what one step can unpack to.
      for (let at = 0; at < chunk.length && decoder.handle; at += SLICE_BYTES)
        decoder.write(chunk.subarray(at, at + SLICE_BYTES))
    },
    close() {
      decoder.close()
      sink.close()
    },
  }
}
