/** Money is a bigint of 10^-18 units, so a price per million with 12 decimals is whole per token. */
export type Money = bigint

const DECIMALS = 18
const UNIT = 10n ** BigInt(DECIMALS)

export function parseMoney(decimal: string): Money {
  const [whole = '0', fraction = ''] = decimal.split('.')
  return BigInt(whole + fraction.padEnd(DECIMALS, '0'))
}

/** The exact decimal, without trailing zeros. */
export function formatMoney(amount: Money): string {
  const fraction = (amount % UNIT).toString().padStart(DECIMALS, '0').replace(/0+$/, '')
  return fraction === '' ? `${amount / UNIT}` : `${amount / UNIT}.${fraction}`
}
