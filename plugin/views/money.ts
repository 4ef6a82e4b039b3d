import { MASK, maskAmounts } from '../../proxy/contract/amounts-in-text.ts'
import type { Cost, Currency } from '../../proxy/contract/record.ts'
import type { ExchangeRates } from '../../proxy/contract/widget.ts'

export const LISTED: readonly Currency[] = ['USD', 'CNY']
export const CONVERTIBLE =
  'AED ARS AUD BDT BRL CAD CHF CLP COP CZK DKK DZD EGP EUR GBP GHS HKD HUF IDR ILS INR ISK JPY KES KRW KWD KZT LKR MAD MOP MXN MYR NGN NOK NPR NZD PEN PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TRY TWD UAH UYU UZS VND ZAR'.split(
    ' ',
  )

const isListed = (code: string): code is Currency => code === 'USD' || code === 'CNY'

/** A currency's code begins with its country's, and that gives its customs. */
function localeOf(code: string): string {
  const region = code === 'EUR' ? 'DE' : code.slice(0, 2)
  // With its script named, Chromium would fall back to the language's main country.
  return `${new Intl.Locale(`und-${region}`).maximize().language}-${region}`
}

export interface MoneyChoice {
  /** What the user chose, which may be a currency with no rate yet. */
  wanted: string
  /** The list that conversions start from. */
  base: Currency
  rates: ExchangeRates | null
  isHidden: boolean
}

/**
 * The one rule for decimals: an amount has at least the currency's usual decimals and two significant digits.
 * A pill stops there. A panel goes on to the last digit, except for a conversion, which has no exact value.
 */
export class MoneyFormat {
  /** The currency that is shown. */
  readonly code: string
  /** The list that the amounts come from. */
  readonly list: Currency
  readonly isConverted: boolean
  readonly choice: Readonly<MoneyChoice>
  readonly #rate: number
  readonly #formats = new Map<number, Intl.NumberFormat>()
  readonly #usualDecimals: number

  constructor(choice: MoneyChoice) {
    const { wanted, base } = choice
    this.choice = choice
    const rate = isListed(wanted) ? null : this.rateOf(wanted)
    this.list = isListed(wanted) ? wanted : base
    this.code = rate === null ? this.list : wanted
    this.isConverted = rate !== null
    this.#rate = rate ?? 1
    this.#usualDecimals =
      new Intl.NumberFormat('en', { style: 'currency', currency: this.code }).resolvedOptions()
        .maximumFractionDigits ?? 2
  }

  /** Units of a currency for one of the base. */
  rateOf(code: string): number | null {
    const { rates, base } = this.choice
    const [target, source] = [rates?.perUsd[code], rates?.perUsd[base]]
    return target && source ? target / source : null
  }

  /** For a total whose prices are all in the other list: that list, so that the amount is not lost from view. */
  suitedTo(cost: Cost): MoneyFormat {
    const other = this.list === 'USD' ? 'CNY' : 'USD'
    return cost[this.list] === null && cost[other] !== null
      ? new MoneyFormat({ ...this.choice, wanted: other })
      : this
  }

  /** For bars, shares and sorting; never shown. */
  size(cost: Cost | null): number {
    return Number(cost?.[this.list] ?? 0)
  }

  brief(cost: Cost | null): string | null {
    return this.#write(cost, false)
  }

  exact(cost: Cost | null): string | null {
    return this.#write(cost, true)
  }

  /** A figure that is money although it is written without a sign. */
  masked(figure: string): string {
    return this.choice.isHidden ? MASK : figure
  }

  /** A sentence from elsewhere, which may hold amounts. */
  maskedIn(text: string): string {
    return this.choice.isHidden ? maskAmounts(text) : text
  }

  /** An amount that is in a currency of its own, such as a budget's. */
  inCurrency(decimal: string, code: string): string {
    const own = new MoneyFormat({
      ...this.choice,
      wanted: code,
      rates: { atMs: 0, perUsd: { USD: 1, CNY: 1, [code]: 1 } },
    })
    return own.brief({ USD: decimal, CNY: decimal })?.replace('≈', '') ?? ''
  }

  #write(cost: Cost | null, toLastDigit: boolean): string | null {
    const decimal = cost?.[this.list] ?? null
    if (decimal === null) return null
    if (this.choice.isHidden) return MASK
    const value = Number(decimal) * this.#rate
    const needed = value === 0 ? 0 : 1 - Math.floor(Math.log10(Math.abs(value)))
    const all = toLastDigit && !this.isConverted ? (decimal.split('.')[1]?.length ?? 0) : 0
    const format = this.#format(Math.min(Math.max(this.#usualDecimals, needed, all), 20))
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- a decimal, which Intl formats without a float
    if (!this.isConverted) return format.format(decimal as `${number}`)
    const text = format.format(value)
    // Many currencies share these two signs with DeepSeek's.
    return `≈${text}${/[$¥￥]/.test(text) ? ` ${this.code}` : ''}`
  }

  #format(decimals: number): Intl.NumberFormat {
    const options = {
      style: 'currency',
      currency: this.code,
      numberingSystem: 'latn',
      minimumFractionDigits: this.#usualDecimals,
      maximumFractionDigits: decimals,
    } as const
    const format = this.#formats.get(decimals) ?? new Intl.NumberFormat(localeOf(this.code), options)
    this.#formats.set(decimals, format)
    return format
  }
}
