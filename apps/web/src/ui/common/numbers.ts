// Numbers as people type and read them, in the browser's locale.
import { UserError } from '@sotto/protocol'

/** Enough for every digit of a JavaScript number. */
const ALL_DIGITS = { maximumSignificantDigits: 21 } as const
const grouped = new Intl.NumberFormat(undefined, ALL_DIGITS)

export const formatNumber = (value: number): string => grouped.format(value)

/** For a field's text. `readNumber` reads it back as the same number. */
export const writeNumber = (value: number, locale?: string): string =>
  value.toLocaleString(locale, { ...ALL_DIGITS, useGrouping: false })

/** Locales have typographic spaces, signs and apostrophes, and some keyboards type in full width. */
const simplify = (text: string): string =>
  text
    .replace(/[\p{Zs}\uff01-\uff5e]/gu, (wide) => wide.normalize('NFKC'))
    .replace(/\p{Cf}/gu, '')
    .replaceAll('−', '-')
    .replaceAll('’', "'")

/** Gives the number in JavaScript's notation, with no spare zeros, if the text is in this format. */
function toPlain(text: string, format: Intl.NumberFormat): string | undefined {
  const digits = Array.from({ length: 10 }, (_, digit) => format.format(digit))
  const toLatin = (local: string): string =>
    simplify(local).replace(/\p{Nd}/gu, (digit) =>
      digits.includes(digit) ? String(digits.indexOf(digit)) : digit,
    )
  const point = format.formatToParts(0.5).find(({ type }) => type === 'decimal')!.value
  const [, sign, unsigned = ''] = /^([+-]?)(.*)$/s.exec(toLatin(text).trim())!
  const [whole = '', fraction = '', ...rest] = unsigned.split(point)
  const wholeDigits = whole.replace(/\D/g, '')
  if (rest.length > 0 || /\D/.test(fraction) || wholeDigits + fraction === '') return undefined
  const integer = BigInt(wholeDigits)
  if (whole !== wholeDigits && whole !== toLatin(format.format(integer))) return undefined
  const plain = `${integer}.${fraction}`.replace(/\.?0*$/, '')
  return sign === '-' && plain !== '0' ? `-${plain}` : plain
}

/**
 * Reads a typed number, or throws a UserError that names the `field`. Digits may be grouped only where the
 * locale would group them, so `1,5` is never read as 15.
 */
export function readNumber(field: string, text: string, locale?: string): number {
  if (!text.trim()) throw new UserError('invalid', `${field} is blank.`)
  const formats = [undefined, 'latn'].map(
    (numberingSystem) => new Intl.NumberFormat(locale, { numberingSystem, useGrouping: 'always' }),
  )
  const plain = formats.map((format) => toPlain(text, format)).find(Boolean)
  if (!plain) {
    const examples = `${writeNumber(1500, locale)} or ${writeNumber(1.5, locale)}`
    throw new UserError(
      'invalid',
      `${field} is not a number as this browser’s language writes them, such as ${examples}.`,
    )
  }
  if (writeNumber(Number(plain), 'en') !== plain)
    throw new UserError('invalid', `${field} has too many digits.`)
  return Number(plain)
}
