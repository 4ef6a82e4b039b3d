import { Worker } from 'node:worker_threads'
import { InputError } from '../contract/input.ts'
import { packageFile } from '../home/package-files.ts'
import type { Answer, Call, LedgerCalls, WorkerSetup } from './calls.ts'
import { LedgerError } from './errors.ts'

const RESTART_DELAY_MS = 1000

interface Pending {
  resolve(result: never): void
  reject(error: unknown): void
}

/** The worker that talks to SQLite. If it dies, a later call starts another. */
export class LedgerThread {
  readonly #setup: WorkerSetup
  readonly #pending = new Map<number, Pending>()
  #worker: Worker | undefined
  #death: { error: unknown; atMs: number } | undefined
  #lastId = 0

  constructor(setup: WorkerSetup) {
    this.#setup = setup
  }

  call<Name extends keyof LedgerCalls>(
    name: Name,
    ...args: Parameters<LedgerCalls[Name]>
  ): Promise<ReturnType<LedgerCalls[Name]>> {
    return new Promise((resolve, reject) => {
      if (this.#death && performance.now() - this.#death.atMs < RESTART_DELAY_MS) throw this.#death.error
      const call: Call = { id: ++this.#lastId, name, args }
      this.#worker ??= this.#start()
      this.#worker.postMessage(call, [])
      this.#pending.set(call.id, { resolve, reject })
    })
  }

  async close(): Promise<void> {
    if (this.#worker) await this.call('close').catch(() => {})
    await this.#worker?.terminate()
  }

  #start(): Worker {
    let error: unknown = new Error('The ledger thread stopped.')
    return new Worker(packageFile('#ledger-worker'), {
      workerData: this.#setup,
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    })
      .on('message', (answer: Answer) => this.#answer(answer))
      .on('error', (cause) => (error = cause))
      .on('exit', () => {
        this.#worker = undefined
        this.#death = { error, atMs: performance.now() }
        for (const pending of this.#pending.values()) pending.reject(error)
        this.#pending.clear()
      })
  }

  #answer(answer: Answer): void {
    const pending = this.#pending.get(answer.id)
    this.#pending.delete(answer.id)
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the worker implements LedgerCalls
    if ('result' in answer) return pending?.resolve(answer.result as never)
    const { kind, message } = answer.failure
    pending?.reject(
      kind === 'input'
        ? new InputError(message)
        : kind === 'fault'
          ? new Error(message)
          : new LedgerError(kind, message),
    )
  }
}
