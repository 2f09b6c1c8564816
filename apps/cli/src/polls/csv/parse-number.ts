export type DecimalMark = '.' | ','

/** Spaces of any width, and Swiss apostrophes, only ever group digits. */
const GROUPING = /(?<=\d)[\s'’](?=\d{3}(?!\d))/gu
const CURRENCY = /\p{Sc}|\b(?:USD|EUR|GBP|CHF|kr)\b\.?/gu

const FORMS: Record<DecimalMark, RegExp> = {
  '.': /^(?:\d+|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.\d*)?(?:e[+-]?\d+)?$/i,
  ',': /^(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)?(?:,\d*)?(?:e[+-]?\d+)?$/i,
}

export function parseNumber(cell: string, mark: DecimalMark): number | undefined {
  const bare = cell
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .replace(CURRENCY, '')
    .replace(GROUPING, '')
    .replaceAll('−', '-')
    .trim()
  const [, before, digits = '', percent, after] =
    /^'?([(+-]?)\s*([\d.,]+(?:e[+-]?\d+)?)\s*(%?)\s*([)-]?)$/i.exec(bare) ?? []
  const sign = `${before}${after}`
  if (!['', '+', '-', '()'].includes(sign) || !FORMS[mark].test(digits)) return undefined
  const size = Number(
    mark === '.' ? digits.replaceAll(',', '') : digits.replaceAll('.', '').replace(',', '.'),
  )
  if (!Number.isFinite(size)) return undefined
  return ((sign === '-' || sign === '()' ? -1 : 1) * size) / (percent ? 100 : 1)
}

export const isNumber = (cell: string): boolean =>
  parseNumber(cell, '.') !== undefined || parseNumber(cell, ',') !== undefined
