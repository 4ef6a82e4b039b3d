import type { Message } from '../../base/errors.ts'
import { CATALOGUE, type MessageCode, say } from '../../contract/messages/index.ts'
import type { Advice } from '../../contract/profile.ts'
import { addAmounts, type Amounts } from '../../pricing/cost.ts'
import type { PricedPart } from '../../pricing/profile-costs.ts'
import type { ProfiledLine } from '../profiled-line.ts'

/** Fewer requests than this show no habit. */
export const MIN_REQUESTS = 5

/** A piece of advice, before it is known whether it is worth giving. */
export interface Finding extends Pick<Advice, 'basis'> {
  text: Message
  saving: Amounts
}

/** The lines of one client. The name is empty for requests that have none. */
export interface OfClient {
  client: string
  lines: ProfiledLine[]
  parts: PricedPart[]
}

export const figure = (count: number) => Math.round(count).toLocaleString('en')
export const amountsOfAll = (priced: { amounts: Amounts }[]) =>
  addAmounts(priced.map(({ amounts }) => amounts))
export const tokensOfAll = (parts: PricedPart[]) => parts.reduce((sum, { count }) => sum + count, 0)
export const requestsOfAll = (lines: ProfiledLine[]) =>
  lines.reduce((sum, { measures }) => sum + measures.requests, 0)

type Topic = MessageCode extends infer Code ? (Code extends `step_${infer Name}_other` ? Name : never) : never

/** What this client's user has to do, or else what anyone can. */
export function stepFor(topic: Topic, client: string, params: Message['params'] = {}): Message {
  const own = `step_${topic}_${client.replace('-', '_')}`
  const step = { code: Object.hasOwn(CATALOGUE, own) ? own : `step_${topic}_other`, params, message: '' }
  return { ...step, message: say(step, 'en') }
}
