import type { IncomingMessage, ServerResponse } from 'node:http'
import { codeOf, messageOf } from '../contract/input.ts'

// Never 401: on one, DSH deletes a user's sign-in.
const FAULTS = {
  bad_target: { status: 400, type: 'invalid_request_error' },
  private_port: { status: 403, type: 'permission_error' },
  unknown_route: { status: 404, type: 'not_found_error' },
  upstream_unreachable: { status: 502, type: 'api_error' },
  upstream_closed: { status: 502, type: 'api_error' },
  shutting_down: { status: 503, type: 'api_error' },
  upstream_timeout: { status: 504, type: 'timeout_error' },
} as const

export type FaultCode = keyof typeof FAULTS

export interface Fault {
  code: FaultCode
  message: string
}

export function statusOf({ code }: Fault): number {
  return FAULTS[code].status
}

export function upstreamFault(error: Error, origin: string, wasConnected: boolean): Fault {
  const code = codeOf(error)
  if (code === 'UND_ERR_HEADERS_TIMEOUT' || code === 'UND_ERR_BODY_TIMEOUT') {
    return {
      code: 'upstream_timeout',
      message: `${origin} was silent for longer than timeouts.silenceSeconds.`,
    }
  }
  return wasConnected
    ? {
        code: 'upstream_closed',
        message: `${origin} broke off before it answered: ${causeOf(error)}. The call was not repeated.`,
      }
    : { code: 'upstream_unreachable', message: `cannot reach ${origin}: ${causeOf(error)}.` }
}

export function causeOf(error: unknown): string {
  // A host with several addresses fails with a list, and no message of its own.
  if (error instanceof AggregateError) return error.errors.map(causeOf).join(', ')
  const message = messageOf(error)
  const code = codeOf(error)
  return code === undefined || message.includes(code) ? message : `${message} (${code})`
}

/** An error body in the caller's protocol. */
export function faultBody(request: IncomingMessage, fault: Fault): string {
  const error = { type: FAULTS[fault.code].type, code: fault.code, message: `wiremeter: ${fault.message}` }
  const isAnthropic =
    'anthropic-version' in request.headers || /\/(anthropic|messages)(\/|\?|$)/.test(request.url ?? '')
  return JSON.stringify(isAnthropic ? { type: 'error', error } : { error: { ...error, param: null } })
}

export function sendFault(request: IncomingMessage, response: ServerResponse, fault: Fault): void {
  const body = faultBody(request, fault)
  response
    .writeHead(statusOf(fault), {
      'content-type': 'application/json',
      'content-length': Buffer.byteLength(body),
    })
    .end(body)
}
