import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { checkSocketBuffer } from '../src/doctor/signalling.ts'

/** What the doctor finds at a server whose system grants a buffer of that size. */
async function findingsFor(socketBufferBytes) {
  const capacity = { version: 1, cores: 2, mixingThreads: 2, mediaWorkers: 1, share: 0.8, maxPeople: 100 }
  const server = createServer(({ url }, response) =>
    url === '/capacity'
      ? response.end(JSON.stringify({ ...capacity, socketBufferBytes }))
      : response.writeHead(404).end(),
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return Array.fromAsync(checkSocketBuffer(new URL(`http://127.0.0.1:${server.address().port}/`)))
}

test('a capped socket buffer gets a warning that names the setting', async () => {
  expect(await findingsFor(212_992)).toMatchObject([
    { state: 'warning', says: expect.stringContaining('208 KiB'), remedy: expect.stringContaining('sysctl') },
  ])
  expect(await findingsFor(4 * 1024 * 1024)).toEqual([])
})
