import { onTestFinished } from 'vitest'

const pending = []

/** Runs at the end of the test or, in a benchmark or a script, at `cleanUp`. */
export function atEnd(undo) {
  if (process.env.VITEST) onTestFinished(undo)
  else pending.unshift(undo)
}

export async function cleanUp() {
  for (const undo of pending.splice(0)) await undo()
}
