import { setImmediate as nextTurn } from 'node:timers/promises'

/** Copying this much takes well under a millisecond. */
const STEP_BYTES = 1024 * 1024

/** `Buffer.concat` that lets other streams run between its steps. The result has memory of its own, to hand to a thread. */
export function join(chunks: readonly Uint8Array[]): Promise<Buffer<ArrayBuffer>> {
  return copyInto(Buffer.allocUnsafeSlow(chunks.reduce((bytes, { length }) => bytes + length, 0)), chunks)
}

export async function copyInto<Whole extends Buffer>(
  whole: Whole,
  chunks: readonly Uint8Array[],
): Promise<Whole> {
  let [at, pausedAt] = [0, 0]
  for (const chunk of chunks) {
    for (let from = 0; from < chunk.length; from += STEP_BYTES) {
      if (at - pausedAt >= STEP_BYTES) pausedAt = await nextTurn(at)
      const part = chunk.subarray(from, from + STEP_BYTES)
      whole.set(part, at)
      at += part.length
    }
  }
  return whole
}
