import { parentPort } from 'node:worker_threads'
import { connect, transferring } from '../../base/rpc.ts'
import { readBody } from '../../wire/clients/read-body.ts'
import type { BodyCalls } from '../../wire/gateway/call.ts'
import { type CallBody, readCall, type ReadCall } from '../../wire/gateway/read-call.ts'
import { diagnose } from '../../wire/prompt/diagnose.ts'
import { estimatePrompt } from '../../wire/prompt/estimate.ts'

function readAndHandOver(body: CallBody): ReadCall {
  const read = readCall(body)
  const buffers = new Set('pieces' in read ? read.pieces.map(({ buffer }) => buffer) : [])
  // A copy would be made on the relay's thread. Small buffers share their memory with others, and have to stay.
  return transferring(
    read,
    [...buffers].flatMap((buffer) =>
      buffer instanceof ArrayBuffer && buffer.byteLength > Buffer.poolSize ? buffer : [],
    ),
  )
}

if (parentPort)
  connect(parentPort, { readBody, diagnose, estimatePrompt, readCall: readAndHandOver } satisfies BodyCalls)
