// An invite link names the app. The mixer is at the same address, unless a file beside the app names another.
import {
  CAPACITY_PATH,
  LIMITS,
  MIXER_FILE,
  parseMixerFile,
  ServerCapacity,
  t,
  UserError,
} from '@sotto/protocol'
import { fetchText } from './fetch-text.ts'

/** Returns the mixer's URL. Rejects with a `UserError` if the file exists and cannot be used. */
export async function findMixer(appUrl: string): Promise<string> {
  const url = new URL(MIXER_FILE, appUrl)
  const file = await fetchText(url)
  // Some web hosts answer every unknown path with a page.
  if (file?.status !== 200 || file.contentType.includes('html')) return appUrl
  try {
    if (file.text === undefined)
      throw new UserError('limit', t('It is longer than {most} bytes.', { most: String(LIMITS.jsonBytes) }))
    const mixer = parseMixerFile(file.text)
    if (mixer?.protocol === 'http:' && url.protocol === 'https:')
      throw new UserError('invalid', t('It names a mixer on plain HTTP, which an app on HTTPS must not use.'))
    return mixer?.href ?? appUrl
  } catch (cause) {
    const message = t('{url} should say where the mixer is. {problem} Ask whoever hosts the app.', {
      url: url.href,
      problem: (cause as Error).message,
    })
    throw new UserError('invalid', message, { cause })
  }
}

/** Returns undefined if the mixer does not say. */
export async function fetchCapacity(appUrl: string): Promise<ServerCapacity | undefined> {
  try {
    const answer = await fetchText(new URL(CAPACITY_PATH, await findMixer(appUrl)), { redirect: 'error' })
    return ServerCapacity.parse(JSON.parse(answer?.text ?? ''))
  } catch {
    return undefined
  }
}

/**
 * Explains why a WebSocket to a mixer on another origin did not open, which a browser hides. A normal fetch
 * succeeds only if the mixer allows this origin, and a `no-cors` one shows whether the mixer answers at all.
 */
export async function explainRefusal(mixerUrl: string): Promise<string> {
  const capacity = new URL(CAPACITY_PATH, mixerUrl)
  const [readable, opaque] = await Promise.all([
    fetchText(capacity),
    fetchText(capacity, { mode: 'no-cors' }),
  ])
  if (!opaque && (await isLocalNetworkDenied()))
    return t(
      'The browser has not let this page reach the local network, where the mixer at {mixerUrl} may be. Allow that from the icon beside the address.',
      { mixerUrl },
    )
  if (readable?.status === 200)
    return t(
      'The mixer at {mixerUrl} answers, but no WebSocket gets through to it. A proxy or a firewall may be in the way.',
      { mixerUrl },
    )
  if (opaque && !readable && typeof location !== 'undefined')
    return t(
      'The mixer at {mixerUrl} did not accept this page. Ask its operator to check that it is running, with --allow-origin {origin}',
      { mixerUrl, origin: location.origin },
    )
  return t(
    'The mixer at {mixerUrl} could not be reached. Check your connection, that the mixer is running, and that its certificate is trusted.',
    { mixerUrl },
  )
}

/** Chrome asks before a page on the internet may reach a private address. Other browsers do not know this permission. */
async function isLocalNetworkDenied(): Promise<boolean> {
  const name = 'local-network-access' as PermissionName
  const status = await navigator.permissions?.query({ name }).catch(() => undefined)
  return status?.state === 'denied'
}
