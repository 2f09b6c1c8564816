// Numbers as people type and read them, in the page's locale.
import { t, UserError } from '@sotto/protocol'
import { pageLanguage } from '../../i18n/language.ts'

/** Enough for every digit of a JavaScript number. */
const ALL_DIGITS = { maximumSignificantDigits: 21 } as const

export const formatNumber = (value: number): string => value.toLocaleString(pageLanguage.locale, ALL_DIGITS)

/** Like `toFixed`. */
export const formatFixed = (value: number, decimals: number): string =>
  value.toLocaleString(pageLanguage.locale, {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    useGrouping: false,
  })

/** With no grouping, as in a field's text. `readNumber` reads it back as the same number. */
export const writeNumber = (value: number, locale = pageLanguage.locale): string =>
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
export function readNumber(field: string, text: string, locale = pageLanguage.locale): number {
  if (!text.trim()) throw new UserError('invalid', t('{field} is blank.', { field }))
  const formats = [undefined, 'latn'].map(
    (numberingSystem) => new Intl.NumberFormat(locale, { numberingSystem, useGrouping: 'always' }),
  )
  const plain = formats.map((format) => toPlain(text, format)).find(Boolean)
  if (!plain) {
    const [whole, fraction] = [writeNumber(1500, locale), writeNumber(1.5, locale)]
    throw new UserError(
      'invalid',
      t('{field} is not a number as this browser’s language writes them, such as {whole} or {fraction}.', {
        field,
        whole,
        fraction,
      }),
    )
  }
  if (writeNumber(Number(plain), 'en') !== plain)
    throw new UserError('invalid', t('{field} has too many digits.', { field }))
  return Number(plain)
}
