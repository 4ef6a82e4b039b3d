// About how many tokens DeepSeek makes of a text. The weights are fitted to code, prose, logs, JSON and Chinese.

const WEIGHTS = {
  /** A word after a space, and after anything else. */
  word: 0.92,
  joinedWord: 0.75,
  /** A capital inside a word, after a small letter and after another capital. */
  hump: 1.03,
  capital: 0.17,
  /** A word's ninth letter and each later one, and a third consonant in a row: such words are rare, and are cut up. */
  lateLetter: 0.2,
  consonant: 0.26,
  threeDigits: 0.99,
  spaceBeforeDigit: 0.63,
  /** The first sign of a run, a different one after it, and the same again. */
  sign: 1.03,
  nextSign: 0.27,
  sameSign: 0.13,
  /** A line break after a sign shares that sign's token. */
  lineBreak: 1.46,
  indent: 0.92,
  /** Chinese and the like, and the letters of other alphabets. */
  wide: 0.6,
  foreign: 0.36,
}

type Class = 'small' | 'capital' | 'digit' | 'space' | 'break' | 'sign' | 'foreign' | 'wide'

const ASCII = Array.from({ length: 128 }, (_, code): Class => {
  const character = String.fromCodePoint(code)
  if (/[a-z]/i.test(character)) return character < 'a' ? 'capital' : 'small'
  return /\d/.test(character)
    ? 'digit'
    : /[\r\n]/.test(character)
      ? 'break'
      : /\s/.test(character)
        ? 'space'
        : 'sign'
})
const IS_VOWEL = ASCII.map((_, code) => /[aeiouy]/i.test(String.fromCodePoint(code)))

export function weightOf(text: string): number {
  let [weight, run, consonants, codeBefore] = [0, 0, 0, 0]
  let before: Class = 'break'
  for (let at = 0; at < text.length; at++) {
    // oxlint-disable-next-line unicorn/prefer-code-point -- each half of an emoji is about one token
    const code = text.charCodeAt(at)
    const now: Class = code < 128 ? (ASCII[code] ?? 'sign') : code < 0x800 ? 'foreign' : 'wide'
    run = now === before || (now === 'small' && before === 'capital') ? run + 1 : 1
    if (now === 'small' || now === 'capital') {
      if (before !== 'small' && before !== 'capital')
        weight += before === 'space' ? WEIGHTS.word : WEIGHTS.joinedWord
      else if (now === 'capital') weight += before === 'small' ? WEIGHTS.hump : WEIGHTS.capital
      else if (run > 8) weight += WEIGHTS.lateLetter
      consonants = IS_VOWEL[code] ? 0 : run > 1 ? consonants + 1 : 1
      if (consonants > 2) weight += WEIGHTS.consonant
    } else if (now === 'digit') {
      if (run % 3 === 1) weight += WEIGHTS.threeDigits
      if (before === 'space') weight += WEIGHTS.spaceBeforeDigit
    } else if (now === 'sign') {
      weight += run === 1 ? WEIGHTS.sign : code === codeBefore ? WEIGHTS.sameSign : WEIGHTS.nextSign
    } else if (now === 'break') {
      if (run === 1 && before !== 'sign') weight += WEIGHTS.lineBreak
    } else if (now === 'space') {
      if (run === 2) weight += WEIGHTS.indent
    } else {
      weight += now === 'wide' ? WEIGHTS.wide : WEIGHTS.foreign
    }
    before = now
    codeBefore = code
  }
  return weight
}
