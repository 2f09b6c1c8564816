import { setTranslator } from '@sotto/protocol'
import { IntlMessageFormat } from 'intl-messageformat'
import { z } from 'zod'
import { Observable } from '../state/observable.ts'
import { storedValue } from '../state/stored-value.ts'
import { CATALOGUES, type Language, LANGUAGES } from './catalogues.ts'

const stored = storedValue(
  'localStorage',
  'sotto.language',
  z.object({ version: z.literal(1), language: z.string() }),
)

const baseOf = (tag: string): string => tag.split('-')[0]!.toLowerCase()
const isLanguage = (code: string | undefined): code is Language => Object.keys(LANGUAGES).includes(code!)

/** The language of the page: the one chosen in the menu, or else the browser's first that Sotto has. */
class PageLanguage extends Observable<Language> {
  /** For numbers and dates. It is the browser's own, unless the menu has overruled that. */
  locale: string | undefined
  readonly #formats = new Map<string, IntlMessageFormat>()

  /** Call once, before anything is drawn. */
  start(): void {
    const chosen = stored.read()?.language
    if (isLanguage(chosen)) this.choose(chosen)
    else this.#apply(navigator.languages.map(baseOf).find(isLanguage) ?? 'en', navigator.language)
  }

  choose(language: Language): void {
    stored.write({ version: 1, language })
    this.#apply(language, navigator.languages.find((tag) => baseOf(tag) === language) ?? language)
  }

  /** Gives a string, or a list of parts if some value is an element. */
  format(message: string, values: Record<string, unknown>): unknown {
    const text = (Object.hasOwn(CATALOGUES[this.view], message) && CATALOGUES[this.view][message]) || message
    if (!/[{<]/.test(text)) return text
    if (!this.#formats.has(text)) this.#formats.set(text, new IntlMessageFormat(text, this.#pluralLocale))
    const shown = Object.entries(values).map(([name, value]) => [
      name,
      typeof value === 'number' && !text.includes(`{${name}, plural`)
        ? value.toLocaleString(this.locale, { maximumFractionDigits: 20 })
        : value,
    ])
    return this.#formats.get(text)!.format(Object.fromEntries(shown))
  }

  get #pluralLocale(): string {
    return this.locale && baseOf(this.locale) === this.view ? this.locale : this.view
  }

  #apply(language: Language, locale: string): void {
    this.locale = locale
    this.#formats.clear()
    Object.assign(document.documentElement, { lang: language, dir: LANGUAGES[language].direction })
    setTranslator({ language, format: (message, values) => this.format(message, values) as string })
    this.set(language)
  }
}

export const pageLanguage = new PageLanguage('en')
