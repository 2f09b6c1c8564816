import { execFileSync } from 'node:child_process'
import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest'
import { openStaticHost } from '../../../testbed/network/static-host.ts'
import { checkWeb } from '../src/web-export/check-web.ts'
import { exportWeb } from '../src/web-export/export-web.ts'
import { assembleExport } from '../src/web-export/assemble.ts'
import { listFiles, replaceFiles } from '../src/web-export/folder.ts'
import { WEB_ROOT } from '../src/web-root.ts'

const mixer = 'https://mix.example:8443/sotto'
let root
let site
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'sotto-'))
  site = join(root, 'site')
})
afterEach(() => rmSync(root, { recursive: true }))

async function printed(command, ...args) {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {})
  try {
    await command(...args)
    return log.mock.calls.join('\n')
  } finally {
    log.mockRestore()
  }
}

const hashIn = (text) => /\b[0-9a-f]{64}\b/.exec(text)[0]
const read = (path) => readFileSync(join(site, path), 'utf8')
const firstScript = () => readdirSync(join(site, 'assets')).find((name) => name.endsWith('.js'))
const edit = (path, old, text) => writeFileSync(join(site, path), read(path).replace(old, text))

test('the hash is the same for any mixer or none, and each export says what to do next', async () => {
  const alone = await printed(exportWeb, site, {})
  expect(alone).toContain('look for a mixer at their own address')
  expect(read('join/index.html')).toContain("connect-src 'self';")

  const apart = await printed(exportWeb, site, { mixer, app: 'https://union.example/meet' })
  expect(apart).toContain('sotto serve --allow-origin https://union.example')
  expect(read('index.html')).toContain("connect-src 'self' https://mix.example:8443 wss://mix.example:8443;")
  expect(hashIn(apart)).toBe(hashIn(alone))
})

test('check-web, on the folder or on a host, and the docs’ shell commands all give that hash', async () => {
  const hash = hashIn(await printed(exportWeb, site, { mixer }))
  const host = await openStaticHost(root)
  onTestFinished(() => host.close())
  for (const place of [site, `${host.origin}/site`])
    expect(await printed(checkWeb, place, {})).toContain(`Hash: ${hash}\nMixer: ${mixer}/`)
  await expect(printed(checkWeb, site, { expect: '0'.repeat(64) })).rejects.toThrow(
    'not the one that you expect',
  )
  await expect(checkWeb(host.origin, {})).rejects.toThrow('SHA256SUMS: the host answered with status 404')

  const docs = readFileSync(new URL('../../../docs/separate-app.md', import.meta.url), 'utf8')
  const [, commands] = /```sh\n(sed [^`]+)```/.exec(docs)
  expect(hashIn(execFileSync('sh', ['-ec', commands], { cwd: site, encoding: 'utf8' }))).toBe(hash)
})

test.each([
  ['a script', () => appendFileSync(join(site, 'assets', firstScript()), ';')],
  ['a page', () => edit('join.html', '<title>', '<script src="x.js"></script><title>')],
  ['the policy, beside the mixer', () => edit('index.html', ':8443;', ':8443; script-src-elem *;')],
  ['the mixer in one page', () => edit('join/index.html', /mix\.example/g, 'other.example')],
  ['the mixer in its file alone', () => edit('mixer.json', 'mix.example', 'other.example')],
  ['more in the mixer’s file', () => edit('mixer.json', '{', '{"code":"alert(1)",')],
  ['a compressed copy', () => writeFileSync(join(site, 'index.html.gz'), '')],
  ['a path that leads out', () => appendFileSync(join(site, 'SHA256SUMS'), `${'0'.repeat(64)}  ../x\n`)],
])('a change is found, and is not written over: %s', async (_, change) => {
  await printed(exportWeb, site, { mixer })
  change()
  await expect(checkWeb(site, {})).rejects.toThrow(/has been changed|no part of the app|is damaged/)
  await expect(exportWeb(site, { mixer })).rejects.toThrow('Nothing was written')
})

test('another build is told apart, and an export over it leaves none of its files', async () => {
  const built = join(root, 'built')
  mkdirSync(built)
  writeFileSync(join(built, 'index.html'), readFileSync(join(WEB_ROOT, 'index.html')))
  writeFileSync(join(built, 'old.js'), '')
  await replaceFiles(site, (await assembleExport(built)).files, [])
  await expect(printed(checkWeb, site, {})).rejects.toThrow('not the one in this copy of Sotto')
  await printed(exportWeb, site, { mixer })
  expect(await printed(checkWeb, site, {})).toContain('This app is the one')
})

test.each([
  [{ mixer: 'mix.example' }, 'not a URL that starts with https://'],
  [{ mixer: '' }, 'not a URL'],
  [{ mixer: 'https://ada:secret@mix.example' }, 'user name or a password'],
  [{ mixer: 'https://mix.example/join#secret' }, 'a ? or a #'],
  [{ mixer: 'https://mix.example;script-src' }, 'letters, digits, hyphens and dots'],
  [{ mixer: 'https://[2001:db8::1]' }, 'IPv4 address'],
  [{ mixer: `https://mix.example/${'a'.repeat(1000)}` }, 'longer than 1000'],
  [{ mixer: 'http://mix.example' }, '--mixer is on plain HTTP'],
  [{ mixer: 'http://localhost:3000', app: 'https://union.example' }, '--mixer is on plain HTTP'],
  [{ mixer, app: 'http://union.example' }, 'no microphone'],
])('a bad address is refused before anything is written, and is not repeated: %#', async (options, cause) => {
  const { message } = await exportWeb(site, options).catch((error) => error)
  expect(message).toContain(cause)
  expect(message).not.toContain('secret')
  expect(await listFiles(root)).toEqual([])
})

test('a folder that holds other things, or a file, is left as it is', async () => {
  mkdirSync(site)
  writeFileSync(join(site, 'index.html'), 'Our home page')
  await expect(exportWeb(site, { mixer })).rejects.toThrow('Choose a new or empty folder')
  await expect(exportWeb(join(site, 'index.html'), { mixer })).rejects.toThrow('is not a folder')
  expect([await listFiles(site), read('index.html')]).toEqual([['index.html'], 'Our home page'])
})
