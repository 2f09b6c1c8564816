// The docs name files and link to headings. These tests fail when one of those is moved or renamed.
import { existsSync, globSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from './paths.mjs'

const pages = globSync(['*.md', 'docs/*.md'], { cwd: ROOT })
const sources = globSync('{apps,bench,e2e,packages,scripts,testbed}/**', {
  cwd: ROOT,
  exclude: ['**/node_modules', '**/dist'],
})

const proseOf = (page) => readFileSync(join(ROOT, page), 'utf8').replace(/^```.*?^```/gms, '')
const captures = (text, pattern) => [...text.matchAll(pattern)].map(([, captured]) => captured)
const anchorsOf = (page) =>
  captures(proseOf(page), /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )

test.each(pages)('%s links only to pages and headings that exist', (page) => {
  const broken = captures(proseOf(page), /\]\((?!https?:)([^)]+)\)/g).filter((link) => {
    const [file, anchor] = link.split('#')
    const target = file ? join(dirname(page), file) : page
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor))
  })
  expect(broken).toEqual([])
})

// A page may give a path from any folder, so the end of a real path counts.
test.each(pages)('%s names only source files that exist', (page) => {
  const named = captures(proseOf(page), /`((?:apps|packages|testbed|src)\/[\w./-]+|[\w./-]+\.tsx?)`/g)
  expect(named.filter((path) => !sources.some((source) => `/${source}`.endsWith(`/${path}`)))).toEqual([])
})
