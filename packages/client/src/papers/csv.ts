import Papa from 'papaparse'

/** Without it, Excel reads the file in the system's own code page. */
const BYTE_ORDER_MARK = '\ufeff'
/** What a spreadsheet takes for the start of a formula, in ASCII and in full width. */
const FORMULA = /^[=+\-@＝＋－＠]/
/** What a spreadsheet might turn into a number, a time, a date or a truth value. */
const NOT_TEXT =
  /^(true|false)$|^(?=.*\d)\P{L}*(e|[ap]m|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\p{L}*)?\P{L}*$/iu

/** A person's text, marked where a spreadsheet would otherwise read it as something else. */
export function asCsvText(text: string): string {
  // A spreadsheet that splits at semicolons would read what follows one, or a line break, as a new cell.
  const guarded = text.replace(/[;\n](?=["\s]*[=+\-@])/g, "$&'")
  return FORMULA.test(text) || NOT_TEXT.test(text) ? `'${guarded}` : guarded
}

/** `quotes` says for each column whether it holds text. */
export function toCsv(fields: string[], data: (string | number | undefined)[][], quotes: boolean[]): string {
  return `${BYTE_ORDER_MARK}${Papa.unparse({ fields, data }, { quotes })}\r\n`
}
