// Quick checks that the package is in step with the sources. `npm run test:package` installs it and runs it.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { afterEach, beforeEach, describe, expect, test } from 'vitest'
import { NOTICES_FILE, noticesOf } from '../notices/notices.ts'
import { packageNotices } from '../notices/package-notices.ts'
import { ROOT } from '../paths.mjs'
import { filesIn, findContents, requirePortable } from './contents.ts'
import { brokenReferences, withCompiledNames } from './file-references.ts'
import { carriedPath, ENTRIES, ownFiles, WEB_APP } from './layout.ts'
import { manifestIn } from './manifest.ts'

describe('this checkout', () => {
  const contents = findContents()

  test('every library can be copied, and npm is asked for none that is not needed', () => {
    expect(() => contents.libraries.forEach(requirePortable)).not.toThrow()
    expect(contents.leftToNpm.map((library) => manifestIn(library).name).sort()).toEqual(
      Object.keys(manifestIn(ROOT).dependencies),
    )
  })

  test('every file that the code finds by a path is carried', () => {
    expect(brokenReferences(ownFiles(contents))).toEqual([])
  })

  test('a path to a file that is not carried is noticed', () => {
    const read = (file) =>
      file.endsWith('cli/src/main.ts') ? "new URL('../../../bench/x.ts', import.meta.url)" : ''
    expect(brokenReferences(ownFiles(contents), read)).toEqual([expect.stringContaining('bench/x.ts')])
  })

  test("each of the library's entry points is compiled to the file that package.json exports", () => {
    const compiled = filesIn(ENTRIES).map(
      (file) => `./${relative(ROOT, carriedPath(file)).replace(/ts$/, 'js')}`,
    )
    expect([...compiled, './package.json'].sort()).toEqual(Object.values(manifestIn(ROOT).exports).sort())
  })

  test('the notices cover the page, its workers, the WebAssembly and the server', () => {
    const ofApp = readFileSync(join(WEB_APP, 'dist', NOTICES_FILE), 'utf8')
    for (const work of ['react-dom', 'node-seal', 'Microsoft SEAL']) expect(ofApp).toContain(`\n${work}`)
    expect(ofApp).not.toContain('fastify')
    const ofPackage = packageNotices(contents)
    for (const work of ['mediasoup', 'fastify', 'assemblyscript', 'react-dom'])
      expect(ofPackage).toContain(`\n${work} `)
    expect(ofPackage).not.toContain(`${ROOT}/`)
  })

  test("the lockfile does not have npm 10 run mediasoup's install script", () => {
    // npm 10 ignores `allowScripts`, and installs a clone's dependencies before it packs a git URL. It runs only the
    // scripts that the lockfile announces, and mediasoup's fails wherever GitHub is out of reach.
    const { packages } = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'))
    const remedy = 'delete "hasInstallScript" from mediasoup in package-lock.json'
    expect(packages['node_modules/mediasoup'], remedy).not.toHaveProperty('hasInstallScript')
  })
})

test("a thread's file gets its compiled name, and other paths keep theirs", () => {
  const code = (extension) =>
    `new URL('a.${extension}', import.meta.url); new URL('k.wasm', import.meta.url); new URL('b.ts', base)`
  expect(withCompiledNames(code('ts'))).toBe(code('js'))
})

describe('a new library', () => {
  let root
  beforeEach(() => {
    root = realpathSync(mkdtempSync(join(tmpdir(), 'sotto-test-')))
  })
  afterEach(() => rmSync(root, { recursive: true }))

  function add(folder, manifest, files = {}) {
    const whole = { name: folder.split('/').at(-1), version: '1.0.0', license: 'MIT', ...manifest }
    for (const [name, text] of Object.entries({ ...files, 'package.json': JSON.stringify(whole) })) {
      mkdirSync(dirname(join(root, folder, name)), { recursive: true })
      writeFileSync(join(root, folder, name), text)
    }
    return join(root, folder)
  }

  test('is carried with the versions that it resolves to, and without tools', () => {
    add('.', {})
    add('apps/cli', { dependencies: { a: '1' }, devDependencies: { tool: '1' } })
    add('node_modules/a', { dependencies: { b: '2' }, optionalDependencies: { absent: '1' } })
    for (const folder of ['a/node_modules/b', 'b', 'tool']) add(`node_modules/${folder}`, {})
    expect(findContents(root).libraries.map((library) => relative(root, library))).toEqual([
      'node_modules/a',
      'node_modules/a/node_modules/b',
    ])
  })

  test('that is left to npm must be pinned at the version in use', () => {
    add('.', { dependencies: { a: '0.9.0' } })
    add('apps/cli', { dependencies: { a: '1' } })
    add('node_modules/a', {})
    expect(() => findContents(root)).toThrow('Pin a at 1.0.0')
  })

  test.each([
    ['a platform', { os: ['linux'] }, {}],
    ['an install script', { scripts: { postinstall: 'make' } }, {}],
    ['an addon', {}, { 'build/a.node': '' }],
  ])('with %s is not copied', (_, manifest, files) => {
    expect(() => requirePortable(add('a', manifest, files))).toThrow('top package.json')
  })

  test.each([
    ['a copyleft licence', { license: 'GPL-3.0-only' }, {}, 'under GPL-3.0-only'],
    ['no licence', { license: undefined }, {}, 'no stated licence'],
    ['unexamined WebAssembly', {}, { 'a.wasm': '' }, 'embedded.ts'],
  ])('with %s stops the build', (_, manifest, files, message) => {
    expect(() => noticesOf([add('a', manifest, files)])).toThrow(message)
  })

  test('with no licence file gets the standard text, under its author', () => {
    expect(noticesOf([add('a', { author: 'Ada <ada@example.org>' })])).toContain(
      'Copyright (c) Ada\n\nPermission is hereby granted',
    )
  })
})
