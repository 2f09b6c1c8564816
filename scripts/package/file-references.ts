// Our code finds worker threads, the kernel and the web app with `new URL('…', import.meta.url)`. The compiler
// ignores such paths, so they are rewritten and checked here.
import { readFileSync } from 'node:fs'
import { dirname, relative, resolve } from 'node:path'
import { ROOT } from '../paths.mjs'
import { carriedPath, isSource } from './layout.ts'

const REFERENCE = /(new URL\(\s*['"`])([^'"`$]+)(?=['"`],\s*import\.meta\.url)/g

export function withCompiledNames(code: string): string {
  return code.replace(REFERENCE, (_, call: string, path: string) => call + path.replace(/\.ts$/, '.js'))
}

/** Describes each reference that would lead nowhere in a package made of these files. */
export function brokenReferences(
  files: string[],
  read = (file: string) => readFileSync(file, 'utf8'),
): string[] {
  const carried = files.map(carriedPath)
  return files.filter(isSource).flatMap((source) =>
    [...read(source).matchAll(REFERENCE)].flatMap(([, , path = '']) => {
      const target = resolve(dirname(carriedPath(source)), path)
      const isCarried = carried.some((file) => file === target || file.startsWith(`${target}/`))
      return isCarried
        ? []
        : [`${relative(ROOT, source)} refers to ${path}, which the package does not carry there.`]
    }),
  )
}
