import { hash, randomBytes } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { ApiError, InputError, type Message } from '../../base/errors.ts'
import { takeTurns } from '../../base/in-turn.ts'
import { detailOf, joined, msg } from '../../contract/messages/index.ts'
import type { Model } from '../../contract/model.ts'
import type {
  DatedChange,
  PriceUpdate,
  SyncedPrices,
  SyncResult,
  UpdateEdit,
} from '../../contract/price-sync.ts'
import { editSyncedPrices } from '../../home/synced-prices.ts'
import { confirmedAtMs, neighboursOf } from '../../pricing/updates.ts'
import type { SyncParts } from '../parts.ts'
import { compare, type Comparison, type Found } from './compare.ts'
import { extractPrices } from './extract.ts'
import { type Fetched, fetchPages } from './fetch-pages.ts'
import { BadPage, type ListedPrices } from './listed-prices.ts'

const MODEL_TIMEOUT_MS = 60_000
const UNDONE = msg('sync_undone')

export type PriceSyncParts = SyncParts & { model: Model }

interface Proposal {
  id: string
  pages: Fetched[]
  sheets: ListedPrices[]
}

/** Checks the prices against DeepSeek's pages, and keeps what has changed. */
export class PriceSync {
  readonly #parts: PriceSyncParts
  #proposal: Proposal | undefined
  readonly #inTurn = takeTurns()

  constructor(parts: PriceSyncParts) {
    this.#parts = parts
  }

  /** Only a check that the user asked for spends tokens, or brings back what the user undid. */
  check({ isAsked }: { isAsked: boolean }): Promise<SyncResult> {
    return this.#inTurn(async () => {
      try {
        return await this.#check(isAsked)
      } catch (error) {
        if (!(error instanceof BadPage)) throw error
        const message = msg('sync_failed', { reason: detailOf(error) })
        await this.#change((file) =>
          Object.assign(file, { triedAtMs: this.#parts.now(), notices: [message] }),
        )
        throw new ApiError(502, 'unusable_page', message)
      }
    })
  }

  confirm(id: string): Promise<SyncResult> {
    return this.#inTurn(async () => {
      const proposal = this.#proposal
      if (proposal?.id !== id) throw new ApiError(409, 'no_proposal', msg('sync_no_proposal'))
      this.#proposal = undefined
      return this.#apply(proposal.pages, proposal.sheets, { method: 'model', isAsked: true, novelties: [] })
    })
  }

  edit({ id, from }: UpdateEdit): Promise<void> {
    return this.#inTurn(() =>
      this.#change((file) => {
        const update = file.updates.find((candidate) => candidate.id === id && candidate.state === 'applied')
        if (!update) throw new ApiError(404, 'no_update', msg('sync_no_update', { id }))
        if (from === undefined) {
          update.state = 'undone'
          file.notices = [...file.notices.filter(({ code }) => code !== UNDONE.code), UNDONE]
        } else if (from !== update.fromMs) {
          this.#checkStart(update, from)
          Object.assign(update, { fromMs: from, dating: 'edited' })
        }
      }),
    )
  }

  async #check(isAsked: boolean): Promise<SyncResult> {
    const pages = await fetchPages(this.#parts.outbound, this.#parts.live.current.config.sync.pricingUrl)
    const isAccepted = this.#parts.live.current.synced.acceptedPages === digestOf(pages) && !isAsked
    const novelties = isAccepted ? [] : pages.flatMap(({ novelty }) => novelty ?? [])
    const read = pages.flatMap(({ sheet }) => sheet ?? [])
    const isReadable = read.length === pages.length
    // Prices from one page alone would leave the two lists at odds.
    const result = await this.#apply(pages, isReadable ? read : [], { method: 'read', isAsked, novelties })
    if (novelties.length === 0 || !isAsked) return result
    try {
      return { ...result, proposal: await this.#propose(pages) }
    } catch (error) {
      const failure = msg('reading_useless', { reason: detailOf(error) })
      if (isReadable)
        return {
          ...result,
          notices: [...result.notices, failure.message],
          details: [...result.details, failure],
        }
      throw new BadPage(joined([...novelties, failure]))
    }
  }

  async #propose(pages: Fetched[]): Promise<SyncResult['proposal']> {
    const signal = AbortSignal.timeout(MODEL_TIMEOUT_MS)
    const sheetOf = async ({ page, currency, sheet, novelty }: Fetched) => {
      if (sheet && novelty === null) return sheet
      const extracted = await extractPrices(page, currency, this.#parts.model, signal)
      return sheet ? { ...sheet, rule: extracted.rule } : extracted
    }
    const sheets = await Promise.all(pages.map(sheetOf))
    const { found, notices } = this.#compare(sheets, this.#parts.now())
    if (notices.length > 0) throw new BadPage(joined(notices))
    const id = newId()
    this.#proposal = { id, pages, sheets }
    return { id, changes: datedChanges(this.#updatesOf(found, pages, 'model')) }
  }

  async #apply(
    pages: Fetched[],
    sheets: ListedPrices[],
    { method, isAsked, novelties }: { method: PriceUpdate['method']; isAsked: boolean; novelties: Message[] },
  ): Promise<SyncResult> {
    // Another process of the home may just have stored the same changes.
    await this.#parts.live.reload()
    const nowMs = this.#parts.now()
    const { synced } = this.#parts.live.current
    const { found, notices: doubts } = this.#compare(sheets, nowMs)
    const undone = synced.updates.filter(({ state }) => state === 'undone').flatMap(({ changes }) => changes)
    const wanted = found.filter(
      ({ change }) => isAsked || !undone.some((other) => isDeepStrictEqual(other, change)),
    )
    const updates = this.#updatesOf(wanted, pages, method)
    const notices = [...novelties, ...doubts]
    if (wanted.length < found.length) notices.push(UNDONE)
    const remarks = [...notices]
    await this.#change((file) => {
      const announced = new Set(sheets.flatMap(({ tables }) => tables.map(({ fromMs }) => fromMs)))
      for (const update of sheets.length > 0 ? file.updates : []) {
        const isComing = update.state === 'applied' && update.dating === 'announced' && update.fromMs > nowMs
        if (!isComing || announced.has(update.fromMs)) continue
        update.state = 'withdrawn'
        remarks.push(msg('sync_withdrawn', { from: iso(update.fromMs) }))
      }
      file.updates.push(...updates)
      Object.assign(file, { triedAtMs: nowMs, notices }, notices.length === 0 && { confirmedAtMs: nowMs })
      if (sheets.length > 0) file.comparedAtMs = nowMs
      if (method === 'model') file.acceptedPages = digestOf(pages)
    })
    return {
      changes: datedChanges(updates),
      notices: remarks.map(({ message }) => message),
      details: remarks,
      proposal: null,
    }
  }

  #compare(sheets: ListedPrices[], nowMs: number): Comparison {
    const { prices, synced } = this.#parts.live.current
    return compare(sheets, prices, nowMs, Math.max(confirmedAtMs(prices, synced), synced.comparedAtMs ?? 0))
  }

  /** Throws unless the update keeps its place among the prices that it changes. */
  #checkStart(update: PriceUpdate, fromMs: number): void {
    const { previousMs, nextMs } = neighboursOf(update, this.#parts.live.current.prices.data)
    if (fromMs <= previousMs) throw new InputError(msg('start_too_early', { limit: iso(previousMs) }))
    if (fromMs >= nextMs) throw new InputError(msg('start_too_late', { limit: iso(nextMs) }))
  }

  #updatesOf(found: Found[], pages: Fetched[], method: PriceUpdate['method']): PriceUpdate[] {
    return [...Map.groupBy(found, ({ fromMs }) => fromMs)].map(([fromMs, group]) => ({
      id: newId(),
      checkedAtMs: this.#parts.now(),
      book: this.#parts.live.current.prices.data.book.checked,
      fromMs,
      dating: group[0]?.dating ?? 'checked',
      method,
      sources: pages.map(({ url }) => url),
      changes: group.map(({ change }) => change),
      state: 'applied',
    }))
  }

  /** It holds here at once. The home's other processes follow by themselves. */
  async #change(edit: (file: SyncedPrices) => unknown): Promise<void> {
    await editSyncedPrices(this.#parts.live.documents, edit)
    await this.#parts.live.reload()
  }
}

const iso = (ms: number) => new Date(ms).toISOString()
const newId = () => randomBytes(4).toString('hex')

const digestOf = (pages: Fetched[]) => hash('sha256', pages.map(({ page }) => page.text).join())

function datedChanges(updates: PriceUpdate[]): DatedChange[] {
  return updates.flatMap(({ id, fromMs, dating, changes }) =>
    changes.map((change) => Object.assign({ update: id, from: iso(fromMs), dating }, change)),
  )
}
