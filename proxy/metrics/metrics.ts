import { PARTS, type Problem } from '../contract/api.ts'
import { PERIODS } from '../contract/record.ts'
import type { Calendar } from '../pricing/calendar.ts'
import { METRICS } from './declarations.ts'
import { Counter, Gauge, Registry } from './prometheus.ts'
import { TrafficMetrics } from './traffic.ts'

export type FaultPart = Problem['part'] | 'meter' | 'relay' | 'api'

/** The state of the process at the moment of a scrape. */
export interface Readings {
  nowMs: number
  calendar: Calendar
  inFlight: number
  paused: boolean
  waiting: number
  dropped: number
  problems: Problem[]
}

export class Metrics {
  readonly #registry = new Registry()
  readonly traffic = new TrafficMetrics(this.#registry)
  readonly contentType: string = this.#registry.contentType
  readonly #faults = new Counter({ ...METRICS.faults, registers: [this.#registry] })
  readonly #dropped = new Counter({ ...METRICS.dropped, registers: [this.#registry] })
  readonly #inFlight = this.#gauge(METRICS.inFlight)
  readonly #paused = this.#gauge(METRICS.paused)
  readonly #period = this.#gauge(METRICS.period)
  readonly #nextSwitch = this.#gauge(METRICS.nextSwitch)
  readonly #healthy = this.#gauge(METRICS.healthy)
  readonly #waiting = this.#gauge(METRICS.waiting)

  constructor() {
    for (const part of ['relay', 'meter', 'api', ...PARTS]) this.#faults.inc({ part }, 0)
  }

  countFault(part: FaultPart): void {
    this.#faults.inc({ part })
  }

  scrape({ nowMs, calendar, inFlight, paused, waiting, dropped, problems }: Readings): Promise<string> {
    this.traffic.beforeScrape()
    this.#inFlight.set(inFlight)
    this.#paused.set(Number(paused))
    this.#waiting.set(waiting)
    this.#dropped.reset()
    this.#dropped.inc(dropped)
    for (const period of PERIODS) this.#period.set({ period }, Number(calendar.periodAt(nowMs) === period))
    this.#nextSwitch.set(((calendar.nextSwitch(nowMs)?.atMs ?? Infinity) - nowMs) / 1000)
    for (const part of PARTS)
      this.#healthy.set({ part }, Number(problems.every((problem) => problem.part !== part)))
    return this.#registry.metrics()
  }

  #gauge(declaration: { name: string; help: string; labelNames: readonly string[] }): Gauge {
    return new Gauge({ ...declaration, registers: [this.#registry] })
  }
}
