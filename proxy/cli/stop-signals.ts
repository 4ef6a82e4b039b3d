/** npm and the terminal each pass on the same Ctrl-C. */
const ECHO_MS = 500

export interface StopSignals {
  /** The user has asked to stop. */
  asked: Promise<void>
  /** The user has asked again, and does not want to wait. */
  hurry: AbortSignal
}

export function watchStopSignals(): StopSignals {
  const { promise: asked, resolve } = Promise.withResolvers<void>()
  const hurry = new AbortController()
  let firstMs: number | undefined
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.on(signal, () => {
      firstMs ??= performance.now()
      if (performance.now() - firstMs > ECHO_MS) hurry.abort()
      resolve()
    })
  }
  return { asked, hurry: hurry.signal }
}
