import { readFileSync } from 'node:fs'
import { basename, join, relative } from 'node:path'
import { filesIn } from '../package/contents.ts'
import { manifestIn } from '../package/manifest.ts'
import { SetupError } from '../report.mjs'
import { EMBEDDED } from './embedded.ts'

export const NOTICES_FILE = 'THIRD-PARTY-NOTICES.txt'

/** Licences whose only demand on an MIT-licensed package is that it includes their notices. */
const PERMISSIVE = [
  '0BSD',
  'Apache-2.0',
  'BlueOak-1.0.0',
  'BSD-2-Clause',
  'BSD-3-Clause',
  'CC0-1.0',
  'ISC',
  'MIT',
  'Unlicense',
]
const LICENCE_FILE = /^(licen[sc]e|copying|notice|copyright\w*|unlicense)(-[\w.]+|\.(md|txt|mit|bsd))?$/i

export function section(title: string, text: string): string {
  const rule = '='.repeat(80)
  return `${rule}\n${title}\n${rule}\n\n${text.replaceAll('\r\n', '\n').trim()}\n\n`
}

/** The notices of these libraries, sorted and free of local paths. Throws on an unlisted licence. */
export function noticesOf(libraries: Iterable<string>): string {
  return [...new Set([...libraries].map(noticeOf))].sort().join('')
}

function noticeOf(library: string): string {
  const { name, version, license = 'no stated licence' } = manifestIn(library)
  if (!PERMISSIVE.includes(license)) {
    throw new SetupError(
      `${name} is under ${license}. Do without it, or check those terms and add them in scripts/notices/notices.ts.`,
    )
  }
  const files = filesIn(library)
  if (files.some((file) => file.endsWith('.wasm')) && !EMBEDDED[name])
    throw new SetupError(
      `${name} holds WebAssembly. List what is compiled into it in scripts/notices/embedded.ts.`,
    )

  const texts = files
    .filter((file) => LICENCE_FILE.test(basename(file)))
    .map((file) => `[${relative(library, file)}]\n\n${readFileSync(file, 'utf8').trim()}`)
  const embedded = (EMBEDDED[name] ?? []).map((work) =>
    section(`${work.name}, inside ${name}`, `${work.notice}\n\n${work.terms ? terms(work.terms) : ''}`),
  )
  return (
    section(`${name} ${version} (${license})`, texts.join('\n\n') || standardText(library, license)) +
    embedded.join('')
  )
}

/** For a library that names its licence but includes no copy of it. */
function standardText(library: string, license: string): string {
  const { name, author } = manifestIn(library)
  const holder =
    (typeof author === 'string' ? author.replace(/\s*[<(].*/, '') : author?.name) || `the authors of ${name}`
  try {
    return `Copyright (c) ${holder}\n\n${terms(license)}`
  } catch {
    throw new SetupError(`${name} has no licence file. Add the text of ${license} to scripts/notices/terms.`)
  }
}

export function terms(license: string): string {
  return readFileSync(join(import.meta.dirname, 'terms', `${license}.txt`), 'utf8')
}
