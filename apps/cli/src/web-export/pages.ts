// The app's HTML, adapted for a static host that has no rewrite rules and sends none of our headers.
import { pagePolicy } from '@sotto/protocol'

/** Some hosts answer `join` by adding `.html`, and others by redirecting to `join/`. */
export const PAGES: readonly string[] = ['index.html', 'join.html', 'join/index.html']

const CONNECT = "connect-src 'self'"

/** The page at `path`, naming no mixer. The policy goes first, since it binds only what follows it. */
export function pageAt(path: string, builtPage: Buffer): Buffer {
  const html = builtPage.toString()
  const charset = /<meta charset="utf-8" ?\/?>/
  if (!charset.test(html)) throw new Error('The built page has no place for its content security policy.')
  const guarded = html.replace(
    charset,
    `$&\n    <meta http-equiv="Content-Security-Policy" content="${pagePolicy()}" />`,
  )
  return Buffer.from(path.includes('/') ? guarded.replaceAll('="./', '="../') : guarded)
}

/** A mixer's origin has only letters, digits and `.:/-`, so it can end neither the directive nor the tag. */
function connectTo(mixer: URL | undefined): string {
  return mixer ? `${CONNECT} ${mixer.origin} ${mixer.origin.replace('http', 'ws')};` : `${CONNECT};`
}

export function withMixer(page: Buffer, mixer: URL | undefined): Buffer {
  return replaceOnce(page, connectTo(undefined), connectTo(mixer))
}

/** Undoes `withMixer`, and changes no other byte. */
export function withoutMixer(page: Buffer, mixer: URL | undefined): Buffer {
  return replaceOnce(page, connectTo(mixer), connectTo(undefined))
}

function replaceOnce(page: Buffer, old: string, replacement: string): Buffer {
  return Buffer.from(page.toString('latin1').replace(old, replacement), 'latin1')
}
