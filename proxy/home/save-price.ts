import { existsSync, realpathSync } from 'node:fs'
import { isSeq, parseDocument } from 'yaml'
import { Config, OwnPrice } from '../contract/config.ts'
import { parseInput } from '../contract/input.ts'
import { replaceFile } from './json-file.ts'
import { readText, readYamlFile } from './yaml-file.ts'

const NewPrice = OwnPrice.omit({ from: true, peak: true })

/** Writes a price for all of a model's history into the config, and keeps the file's comments. */
export async function savePrice(path: string, input: unknown): Promise<void> {
  const price = parseInput(NewPrice, input)
  const exists = existsSync(path)
  // A file with an error is the user's to mend first.
  const { prices } = exists ? readYamlFile(path, Config) : Config.parse({})
  const document = parseDocument(exists ? readText(path) : '')
  const { upstream, model, currency, ...rates } = price
  const asNumber = ([name, rate]: [string, string]) =>
    [name, String(Number(rate)) === rate ? Number(rate) : rate] as const
  const entry = document.createNode(
    { upstream, model, currency, ...Object.fromEntries(Object.entries(rates).map(asNumber)) },
    { flow: true },
  )
  const earlier = prices.findIndex(
    (other) =>
      other.upstream === upstream &&
      other.model === model &&
      other.currency === currency &&
      other.from === undefined,
  )
  if (!isSeq(document.get('prices', true))) document.set('prices', document.createNode([]))
  if (earlier < 0) document.addIn(['prices'], entry)
  else
    for (const [name, rate] of Object.entries(rates).map(asNumber))
      document.setIn(['prices', earlier, name], rate)
  await replaceFile(exists ? realpathSync(path) : path, document.toString({ lineWidth: 0 }))
}
