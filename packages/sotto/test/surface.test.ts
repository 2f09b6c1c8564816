// The table in docs/library.md is the public surface. These tests hold the entries to it, in both directions.
import { readFileSync } from 'node:fs'
import ts from 'typescript'
import { expect, test } from 'vitest'

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8')

const entries = Object.keys(JSON.parse(read('package.json')).exports)
  .filter((subpath) => subpath !== './package.json')
  .map((subpath) => subpath.slice('./'.length))

const documented = Object.fromEntries(
  [...read('docs/library.md').matchAll(/^\| `sotto\/([\w/]+)` +\|(.*)$/gm)].map(([, entry, cells]) => [
    entry,
    [...cells.matchAll(/`(\w+)`/g)].map(([, name]) => name),
  ]),
)

/** Any statement that is not `export { … } from …` is given as its text, which no table matches. */
function exportedNames(statement) {
  const clause = ts.isExportDeclaration(statement) && statement.exportClause
  return clause && ts.isNamedExports(clause)
    ? clause.elements.map(({ name }) => name.text)
    : [statement.getText()]
}

test('the guide lists every entry, and no other', () => {
  expect(Object.keys(documented).sort()).toEqual(entries.toSorted())
})

test.each(entries)('sotto/%s checks the version of Node, and exports just the documented names', (entry) => {
  const text = read(`packages/sotto/src/${entry}.ts`)
  const [first, ...rest] = ts.createSourceFile('entry.ts', text, ts.ScriptTarget.Latest, true).statements
  expect(first.getText()).toBe("import '#installed/require-node.mjs'")
  expect(new Set(rest.flatMap(exportedNames))).toEqual(new Set(documented[entry]))
})
