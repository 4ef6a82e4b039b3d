import { DEEPSEEK } from './plugin.ts'
import type { RowLabels } from './usage.ts'

/** A model is named with its provider unless that is DeepSeek, and with the model that it is billed as if that differs. */
export function rowName(
  { key, upstream, billedAs }: RowLabels,
  billed: (model: string) => string,
): string | null {
  if (key === null) return null
  const name = upstream && upstream !== DEEPSEEK ? `${upstream}/${key}` : key
  return billedAs?.some((model) => model !== key) ? `${name} (${billed(billedAs.join(', '))})` : name
}
