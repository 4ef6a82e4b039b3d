/** A message as a code with parameters, so that a reader can have it in any language. `message` is the English. */
export interface Message {
  code: string
  params: Record<string, string | number | Message | Message[]>
  message: string
}

/** An expected failure, with the status and the code that the API answers it with. */
export class ApiError extends Error {
  override name = 'ApiError'
  readonly status: number
  readonly code: string
  /** Absent from errors that only the terminal shows. */
  readonly detail: Message | undefined

  constructor(status: number, code: string, cause: Message | string) {
    super(typeof cause === 'string' ? cause : cause.message)
    this.status = status
    this.code = code
    this.detail = typeof cause === 'string' ? undefined : cause
  }
}

/** The user's input is wrong, and the message says how. */
export class InputError extends ApiError {
  override name = 'InputError'

  constructor(cause: Message | string) {
    super(400, 'bad_request', cause)
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined
}

export function causeOf(error: unknown): string {
  // A host with several addresses fails with a list, and no message of its own.
  if (error instanceof AggregateError) return error.errors.map(causeOf).join(', ')
  const message = messageOf(error)
  const code = codeOf(error)
  return code === undefined || error instanceof ApiError || message.includes(code)
    ? message
    : `${message} (${code})`
}

export function isSystemError(error: unknown): error is Error {
  return error instanceof Error && 'syscall' in error
}

/** For a read whose failure means only that there is nothing to be had. */
export function orNull<T>(read: () => T): T | null {
  try {
    return read()
  } catch {
    return null
  }
}
