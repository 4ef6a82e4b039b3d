import { join } from 'node:path'
import type { Facts } from '../../contract/record.ts'
import {
  bodyBytesIn,
  factsIn,
  idIn,
  isDoneLine,
  isOpenLine,
  journalsIn,
  readLines,
  segmentsIn,
} from './format.ts'

export interface TailEvents {
  open(facts: Facts, bodyBytes: number): void
  settle(facts: Facts): void
  /** These are no longer known to be open, and the ledger may have records that were not seen here. */
  lost(openIds: Iterable<string>): void
}

interface Place {
  segment: string
  bytes: number
  open: Set<string>
}

/** Reads the journals of the home's other processes, which know of a request before the ledger does. */
export class JournalTail {
  readonly #journals: string
  readonly #owner: string
  readonly #events: TailEvents
  readonly #places = new Map<string, Place>()

  constructor(journals: string, owner: string, events: TailEvents) {
    this.#journals = journals
    this.#owner = owner
    this.#events = events
  }

  poll(): void {
    const others = journalsIn(this.#journals).filter(({ owner }) => owner !== this.#owner)
    for (const [owner, { open }] of this.#places)
      if (!others.some((other) => other.owner === owner) && this.#places.delete(owner))
        this.#events.lost(open)
    for (const { owner, folder } of others) {
      const segment = segmentsIn(folder).at(-1)
      const place = this.#places.get(owner)
      if (place && place.segment === segment) this.#readOn(join(folder, segment), place)
      else if (segment !== undefined) this.#begin(owner, folder, segment)
    }
  }

  /** The newest segment has every open request. What has finished before is the ledger's to tell. */
  #begin(owner: string, folder: string, segment: string): void {
    this.#events.lost(this.#places.get(owner)?.open ?? [])
    const { lines, bytes } = readLines(join(folder, segment), 0)
    const done = new Set(lines.filter(isDoneLine).map(idIn))
    const place = { segment, bytes, open: new Set<string>() }
    this.#places.set(owner, place)
    for (const line of lines) if (!done.has(idIn(line))) this.#take(line, place)
  }

  #readOn(path: string, place: Place): void {
    const { lines, bytes } = readLines(path, place.bytes)
    place.bytes += bytes
    for (const line of lines) this.#take(line, place)
  }

  #take(line: string, { open }: Place): void {
    const facts = factsIn(line)
    if (!facts) return
    if (isOpenLine(line)) {
      open.add(facts.id)
      this.#events.open(facts, bodyBytesIn(line))
    } else {
      open.delete(facts.id)
      this.#events.settle(facts)
    }
  }
}
