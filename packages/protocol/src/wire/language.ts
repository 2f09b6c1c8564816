// Text for people is written in English, and is its own key in the web app's catalogues of translations.

export type MessageValues = Record<string, string | number>

export interface Translator {
  language: string
  format(message: string, values: MessageValues): string
}

/** Scripts and the server get this. It knows only `{name}`, so messages outside the web app use nothing else. */
const ENGLISH: Translator = {
  language: 'en',
  format: (message, values) => message.replace(/\{(\w+)\}/g, (_, name: string) => String(values[name])),
}

let translator = ENGLISH

export function setTranslator(chosen: Translator): void {
  translator = chosen
}

/** For text that is stored in a fixed format, or sent to someone who may read another language. */
export function inEnglish<T>(write: () => T): T {
  const chosen = translator
  translator = ENGLISH
  try {
    return write()
  } finally {
    translator = chosen
  }
}

/** A message in the user's language. It must be a literal, or come from `phrase`, so that CI can find it. */
export function t(message: string, values: MessageValues = {}): string {
  return translator.format(message, values)
}

/** Marks a literal in a table, which `t` translates when it is used. */
export const phrase = <Message extends string>(message: Message): Message => message

/** A large limit, with its digits grouped as in the user's language. */
export const grouped = (value: number): string => value.toLocaleString(translator.language)

/** "Ada, Ben, and Cleo", in the user's language. */
export function listOf(items: readonly string[]): string {
  return new Intl.ListFormat(translator.language).format(items)
}
