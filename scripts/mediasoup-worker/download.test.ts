import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { downloadWorker } from './download.mjs'

vi.mock('node:os', async (original) => ({ ...(await original()), release: () => '5.15.0' }))

test.runIf(process.platform === 'linux')(
  'kernel 5 gets the kernel6 worker, through a server error',
  async () => {
    const folder = mkdtempSync(join(tmpdir(), 'sotto-'))
    writeFileSync(join(folder, 'mediasoup-worker'), 'a worker')
    const archive = execFileSync('tar', ['-cz', '--remove-files', '-C', folder, 'mediasoup-worker'])
    let failures = 1
    const releases = createServer(({ url }, response) => {
      const status = !url.endsWith('-kernel6.tgz') ? 404 : failures-- > 0 ? 502 : 200
      response.writeHead(status).end(archive)
    })
    await once(releases.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => {
      releases.close().closeAllConnections()
      rmSync(folder, { recursive: true })
    })
    vi.stubEnv('MEDIASOUP_WORKER_PREBUILT_DOWNLOAD_BASE_URL', `http://127.0.0.1:${releases.address().port}`)
    vi.stubEnv('MEDIASOUP_SKIP_WORKER_PREBUILT_DOWNLOAD', '')
    expect(readFileSync(await downloadWorker(folder), 'utf8')).toBe('a worker')
  },
)
