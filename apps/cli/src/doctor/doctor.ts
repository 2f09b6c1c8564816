import { findMixer } from '@sotto/client'
import { StartError, startServer } from '@sotto/sfu-mixer'
import { CommandError } from '../terminal.ts'
import { checkCertificate } from './certificate.ts'
import { failed, type Finding, formatFinding } from './finding.ts'
import { checkSocket, checkSocketBuffer, checkWorker } from './signalling.ts'
import { checkSound } from './sound.ts'

export async function doctor(address: string | undefined, { token }: { token?: string }): Promise<void> {
  let failures = 0
  const findings = address === undefined ? checkInstallation() : checkServer(appUrlOf(address), token)
  for await (const finding of findings) {
    console.log(formatFinding(finding))
    failures += Number(finding.state === 'failed')
  }
  if (failures > 0)
    throw new CommandError(failures === 1 ? 'One check failed.' : `${failures} checks failed.`)
  console.log(
    address === undefined
      ? '\nSotto works on this machine. To check a running server, give its address.'
      : "\nSotto works from here. Only a run from another network tests the server's firewall.",
  )
}

/** Yields each check's result, and stops at a failure that would make all later checks fail too. */
async function* checkServer(app: URL, token: string | undefined): AsyncGenerator<Finding> {
  const appCertificate = await checkCertificate(app)
  yield appCertificate
  if (appCertificate.state === 'failed' && app.protocol === 'https:') return
  const mixer = await findMixer(app.href).then(
    (url) => new URL(url),
    (error: Error) => error,
  )
  if (mixer instanceof Error)
    return yield failed('app', mixer.message, 'Export the app again, with `sotto export-web`.')
  if (mixer.origin !== app.origin) {
    const certificate = await checkCertificate(mixer)
    yield certificate
    if (certificate.state === 'failed' && mixer.protocol === 'https:') return
  }
  const worker = await checkWorker(mixer)
  yield worker
  if (worker.state === 'failed') return
  yield* checkSocketBuffer(app)
  const hello = yield* checkSocket(app, mixer)
  if (hello) yield* await checkSound(app, mixer, token, hello.relay?.urls ?? [])
}

/** Runs the same checks against a temporary server on free loopback ports. */
async function* checkInstallation(): AsyncGenerator<Finding> {
  let server
  try {
    // The bots run in this process too, and their work must not count as the server's load.
    server = await startServer({ port: 0, host: '127.0.0.1', maxLoadPercent: 1000 })
  } catch (error) {
    if (!(error instanceof StartError)) throw error
    return yield failed('worker', 'A server cannot start here.', error.message)
  }
  try {
    yield* checkServer(new URL(server.url), undefined)
  } finally {
    await server.close()
  }
}

/** Accepts an invite link too, and drops its secret. */
function appUrlOf(address: string): URL {
  const url = URL.parse(/^\w+:\/\//.test(address) ? address : `https://${address}`)
  if (!url || !/^https?:$/.test(url.protocol))
    throw new CommandError('That is not the address of a server. Write it like https://meet.example.org.')
  return new URL(url.pathname.replace(/\/(join[^/]*\/?)?$/, '').replace(/^\/+/, '/') + '/', url.origin)
}
