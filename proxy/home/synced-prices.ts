import { InputError, type Message, orNull } from '../base/errors.ts'
import { parseObject } from '../base/json.ts'
import { msg } from '../contract/messages/index.ts'
import { SyncedPrices } from '../contract/price-sync.ts'
import { type Documents, jsonText, objectIn } from './documents.ts'

export interface LoadedPrices {
  synced: SyncedPrices
  /** Says so if the file could not be read. */
  warning: Message | null
}

/** Null if it is damaged or from a newer version. */
function parse(text: string | null): SyncedPrices | null {
  return SyncedPrices.safeParse(text === null ? {} : parseObject(text)).data ?? null
}

/** It never throws: a damaged file costs at most the changes that checks have found, and then says so. */
export function loadSyncedPrices({ syncedPrices, copies }: Documents): LoadedPrices {
  // A file that cannot be opened is as good as a damaged one.
  const synced = orNull(() => parse(syncedPrices.read()))
  if (synced) return { synced, warning: null }
  const copy = SyncedPrices.safeParse(copies && objectIn(copies.syncedPrices)).data
  return {
    synced: copy ?? SyncedPrices.parse({}),
    warning: msg(copy ? 'synced_from_copy' : 'synced_lost', { file: syncedPrices.name }),
  }
}

/** A damaged file is put aside, and the change is made to what stands in for it. */
export async function editSyncedPrices(
  documents: Documents,
  change: (file: SyncedPrices) => unknown,
): Promise<void> {
  const { syncedPrices, copies } = documents
  const before = syncedPrices.read()
  if (Number(parseObject(before ?? '')?.format) > 1)
    throw new InputError(msg('synced_newer', { file: syncedPrices.name }))
  if (before && !parse(before)) await copies?.damagedPrices.edit(() => before)
  await syncedPrices.edit((text) => {
    const file = parse(text) ?? loadSyncedPrices(documents).synced
    change(file)
    return jsonText(file)
  })
}
