// The few parts of DSH that the host uses, as of 0.2.

export interface Session {
  id: string
  header: { cwd?: string; parentSession?: string; origin?: string }
}

export interface SessionEvent {
  type: string
  time: number
  data: {
    turn?: number
    callId?: string
    name?: string
    arguments?: string
    message?: { toolCallId?: string; isError?: boolean }
    id?: string
    retry?: number
    failure?: { code?: string; status?: number }
  }
}

export interface StreamOptions {
  provider: string
  sessionId?: string
  purpose?: string
}

export interface StreamChunk {
  type: string
  text?: string
  argumentsDelta?: string
  reason?: { kind: string }
}

export interface ToolExecution {
  name: string
  agent?: { session: Session }
}

export interface FetchRoute {
  path: string
  methods: string[]
  requestBody: 'buffered'
  fetch(request: Request): Promise<Response> | Response
}

export interface Context {
  effect(setUp: () => () => unknown): void
  inject(
    services: ['connection'],
    use: (context: Context & { connection: { fetch: { register(route: FetchRoute): unknown } } }) => void,
  ): void
  on(event: 'session/event', listener: (session: Session, event: SessionEvent) => void): void
  on(
    event: 'llm/stream',
    listener: (options: StreamOptions, next: () => AsyncIterable<StreamChunk>) => AsyncIterable<StreamChunk>,
  ): void
  on(
    event: 'tools/execute',
    listener: (execution: ToolExecution, next: () => Promise<unknown>) => Promise<unknown>,
  ): void
}
