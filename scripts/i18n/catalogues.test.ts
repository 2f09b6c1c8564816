import { readdirSync, readFileSync } from 'node:fs'
import { IntlMessageFormat } from 'intl-messageformat'
import { describe, expect, test } from 'vitest'
import { readSourceMessages } from './source-messages.ts'

const FOLDER = new URL('../../apps/web/src/i18n/', import.meta.url)
const { messages, unmarked } = readSourceMessages()

/** Every element of a message, with those inside its plurals and tags. Throws if it is not valid. */
function elementsOf(message, elements = new IntlMessageFormat(message, 'en').getAst()) {
  return elements.flatMap((element) => [
    element,
    ...elementsOf(message, [
      ...(element.children ?? []),
      ...Object.values(element.options ?? {}).flatMap(({ value }) => value),
    ]),
  ])
}

const LITERAL = 0
const valuesIn = (message) =>
  [
    ...new Set(elementsOf(message).flatMap(({ type, value }) => (type === LITERAL ? [] : (value ?? [])))),
  ].sort((a, b) => a.localeCompare(b))

test('no screen has text that is not marked for translation', () => {
  expect(unmarked).toEqual([])
})

test('the library’s messages have nothing that its plain formatter would leave in', () => {
  const fromLibrary = [...messages]
    .filter(([, file]) => file.startsWith('packages/'))
    .map(([message]) => message)
  expect(fromLibrary.length).toBeGreaterThan(100)
  expect(fromLibrary.filter((message) => /[{<]/.test(message.replace(/\{\w+\}/g, '')))).toEqual([])
})

describe.each(readdirSync(FOLDER).filter((name) => name.endsWith('.json')))('%s', (name) => {
  const catalogue = JSON.parse(readFileSync(new URL(name, FOLDER), 'utf8'))

  test('has every message, and no other', () => {
    expect([...messages.keys()].filter((message) => !catalogue[message])).toEqual([])
    expect(Object.keys(catalogue).filter((message) => !messages.has(message))).toEqual([])
  })

  test('uses each message’s values, and has its language’s plural forms', () => {
    // Spanish and French have a form for whole millions, in which no count here differs.
    const { pluralCategories } = new Intl.PluralRules(name.slice(0, 2)).resolvedOptions()
    const needed = pluralCategories.length > 3 ? pluralCategories : ['one', 'other']
    const lacksForm = (text) =>
      elementsOf(text).some(({ options }) => options && needed.some((form) => !options[form]))
    const wrong = Object.entries(catalogue).filter(
      ([message, text]) => text && (valuesIn(message).join() !== valuesIn(text).join() || lacksForm(text)),
    )
    expect(wrong).toEqual([])
  })
})
