import { nameOf, parseObject } from '../../proxy/contract/json.ts'
import type { Note } from '../../proxy/contract/notes.ts'
import type { Activity } from '../feed.ts'
import type { Session, SessionEvent } from './dsh.ts'
import { RunningTurn } from './running-turn.ts'

const MAX_SESSIONS = 10_000

export interface Labels {
  session: string | null
  parent: string | null
  /** The turn of the session at the top that this work belongs to. */
  turn: number | null
  project: string | null
}

/** Knows whose each call is, from DSH's session events. */
export class Sessions {
  readonly #labels = new Map<string, Labels>()
  readonly #running = new Map<string, RunningTurn>()
  readonly #onNote: (note: Note) => void

  constructor(onNote: (note: Note) => void) {
    this.#onNote = onNote
  }

  labelsOf(session: string | null): Labels {
    return { session, parent: null, turn: null, project: null, ...this.#labels.get(session ?? '') }
  }

  /** A session and those above it. */
  lineOf(session: string | null): string[] {
    const line: string[] = []
    for (let id = session; id !== null && !line.includes(id); id = this.labelsOf(id).parent) line.push(id)
    return line
  }

  turnOf(session: string | null): RunningTurn | undefined {
    return this.#running.get(session ?? '')
  }

  get activity(): Record<string, Activity> {
    return Object.fromEntries([...this.#running].map(([session, turn]) => [session, turn.activity]))
  }

  observe(session: Session, event: SessionEvent): void {
    const labels = this.#remember(session)
    const { type, time, data } = event
    if (type === 'turn/start' && data.turn !== undefined) {
      if (labels.parent === null) labels.turn = data.turn
      const turn = new RunningTurn(session.id, data.turn, time)
      this.#running.set(session.id, turn)
      this.#onNote({ ...turn.note })
    } else if (type === 'tool/call' && data.name === 'send_message') {
      this.#handOver(labels, data.arguments ?? '')
    }
    const turn = this.#running.get(session.id)
    turn?.observe(event)
    if (turn && type === 'turn/end') {
      this.#running.delete(session.id)
      this.#onNote(turn.note)
    }
  }

  /** A subagent that is given more work does it for the turn that asked. */
  #handOver(sender: Labels, args: string): void {
    const child = this.#labels.get(nameOf(parseObject(args)?.agent_id) ?? '')
    if (child && child.parent === sender.session) child.turn = sender.turn
  }

  #remember({ id, header }: Session): Labels {
    // A fork has a parent too, and is a session of its own.
    const parent = header.origin === 'subagent' ? (header.parentSession ?? null) : null
    const above = this.labelsOf(parent)
    const labels = this.#labels.get(id) ?? {
      session: id,
      parent,
      turn: above.turn,
      project: above.project ?? header.cwd ?? null,
    }
    // Setting it again makes it the newest, so the one dropped is the longest idle.
    this.#labels.delete(id)
    this.#labels.set(id, labels)
    const [oldest = ''] = this.#labels.keys()
    if (this.#labels.size > MAX_SESSIONS) this.#labels.delete(oldest)
    return labels
  }
}
