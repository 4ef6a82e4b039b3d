/** A failed refresh keeps the old data. */
export interface Loaded<T> {
  data: T | null
  failed: boolean
}

/** A value that React can subscribe to. */
export class Cell<T> {
  readonly #listeners = new Set<() => void>()
  #value: T

  constructor(value: T) {
    this.#value = value
  }

  get isWatched(): boolean {
    return this.#listeners.size > 0
  }

  /** Called when it gets its first listener. */
  protected onWatched?(): void

  readonly get = (): T => this.#value

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener)
    if (this.#listeners.size === 1) this.onWatched?.()
    return () => this.#listeners.delete(listener)
  }

  set(value: T): void {
    if (value === this.#value) return
    this.#value = value
    for (const listener of this.#listeners) listener()
  }
}

/** One answer of the API, kept fresh while a view shows it. */
export class Resource<T> extends Cell<Loaded<T>> {
  readonly #load: () => Promise<T>
  #latest: Promise<void> = Promise.resolve()
  #isQueued = false

  constructor(load: () => Promise<T>) {
    super({ data: null, failed: false })
    this.#load = load
  }

  protected override onWatched = () => void this.refresh()

  /** One request at a time, and one more if something changed meanwhile. Ends with one that began after the call. */
  refresh(): Promise<void> {
    if (this.#isQueued) return this.#latest
    this.#isQueued = true
    return (this.#latest = this.#latest.then(async () => {
      this.#isQueued = false
      const failed = () => ({ data: this.get().data, failed: true })
      return this.set(await this.#load().then((data) => ({ data, failed: false }), failed))
    }))
  }
}
