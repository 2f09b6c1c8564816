import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, onTestFinished, test, vi } from 'vitest'
import { explainRefusal, fetchCapacity, findMixer } from '../src/transport/mixer-address.ts'
import { socketOpener } from '../src/transport/web-socket.ts'

async function appAt(answer) {
  const server = createServer((request, response) => answer(response, request.url))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}/meet/`
}

const withFile = (text) =>
  appAt((response, path) =>
    path === '/meet/mixer.json' ? response.end(text) : response.writeHead(404).end(),
  )

test('the file beside the app names the mixer', async () => {
  const appUrl = await withFile('{"version":1,"url":"https://mix.example/sotto","later":true}')
  expect(await findMixer(appUrl)).toBe('https://mix.example/sotto/')
})

test.each([
  ['names none', (response) => response.end('{"version":1}')],
  ['is missing, as on a released server', (response) => response.writeHead(404).end()],
  ['is a catch-all page', (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>')],
  ['cannot be fetched', (response) => response.destroy()],
])('the mixer is at the app’s own address if the file %s', async (_, answer) => {
  const appUrl = await appAt(answer)
  expect(await findMixer(appUrl)).toBe(appUrl)
})

test.each([
  ['damaged', '{"version":1,'],
  ['newer version', '{"version":2}'],
  ['not a URL', '{"version":1,"url":"javascript:alert(1)"}'],
  ['longer than 4096 bytes', `{"version":1}${' '.repeat(5000)}`],
])('a socket ends with the cause if the file is no good: %s', async (cause, text) => {
  const appUrl = await withFile(text)
  expect(await new Promise((closed) => socketOpener()(appUrl, { closed }))).toMatch(
    new RegExp(`mixer.json should say where the mixer is.*${cause}`),
  )
})

test('an app on HTTPS takes no mixer on plain HTTP', async () => {
  const fetch = vi
    .spyOn(globalThis, 'fetch')
    .mockResolvedValue(Response.json({ version: 1, url: 'http://mix.example' }))
  onTestFinished(() => fetch.mockRestore())
  await expect(findMixer('https://app.example/')).rejects.toThrow('plain HTTP')
})

test('a mixer cannot send the request for its capacity elsewhere', async () => {
  const paths = []
  const appUrl = await appAt((response, path) => {
    paths.push(path)
    response.writeHead(path === '/meet/capacity' ? 302 : 404, { location: '/elsewhere' }).end()
  })
  expect(await fetchCapacity(appUrl)).toBeUndefined()
  expect(paths).toEqual(['/meet/mixer.json', '/meet/capacity'])
})

test.each([
  ['denied', 'has not let this page reach the local network'],
  ['prompt', 'could not be reached'],
])('a mixer that does not answer, with access to the local network %s: %s', async (state, cause) => {
  // This follows Chrome's documentation of the permission.
  const query = async ({ name }) => ({ state: name === 'local-network-access' ? state : 'granted' })
  vi.stubGlobal('navigator', { permissions: { query } })
  onTestFinished(() => vi.unstubAllGlobals())
  expect(await explainRefusal(await appAt((response) => response.destroy()))).toContain(cause)
})
