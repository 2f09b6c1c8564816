// Brings each catalogue in line with the source: a new message gets an empty translation, and an unused one goes.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { readSourceMessages } from './source-messages.ts'

const FOLDER = new URL('../../apps/web/src/i18n/', import.meta.url)

const messages = [...readSourceMessages().messages.keys()]
for (const name of readdirSync(FOLDER).filter((file) => file.endsWith('.json'))) {
  const file = new URL(name, FOLDER)
  const known = new Map(Object.entries(JSON.parse(readFileSync(file, 'utf8')) as Record<string, string>))
  const entries = messages.map((message) => [message, known.get(message) ?? ''])
  writeFileSync(file, `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`)
  console.log(`${name}: ${entries.filter(([, text]) => !text).length} of ${entries.length} to translate`)
}
