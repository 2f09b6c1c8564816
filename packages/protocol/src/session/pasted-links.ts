// Finds links to the join page in a person's text. Every pattern here must take linear time.

const SCHEME = /^https?:\/\//i
/** Before a scheme that is no query's value, or before a word that begins with a host's name and a slash. */
const LINK_START =
  /(?<!=)(?=https?:\/\/)|(?<![\p{L}\p{N}_./@=%&?#-])(?=(?:localhost|[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)+)(?::\d+)?\/)/iu
const JOIN_PAGE = /\/join[^/]*\/?$/i

export interface JoinLink {
  appUrl: string
  fragment: string
}

/** Removes invisible characters, quoted-printable's soft breaks, marks of quoting, and a break in a host's name. */
export function unwrapText(text: string): string {
  return text
    .replace(/\p{Default_Ignorable_Code_Point}|=\r?\n/gu, '')
    .replace(/(?<=\s)>+/g, '')
    .replace(/(https?:\/\/[\w.-]*) ?\r?\n *(?=[\w.:-]+\/)(?!https?:)/gi, '$1')
}

export function findJoinLinks(text: string): JoinLink[] {
  // Nothing in a page's own address may point it at another server.
  const alone = SCHEME.test(text) && !/\s/.test(text) ? linkAt(text) : []
  if (alone.length > 0) return alone
  // The space makes sure that the first piece is what comes before any link.
  return ` ${text}`.split(LINK_START).slice(1).flatMap(linkAt)
}

/** The piece runs from the start of one link to the start of the next. */
function linkAt(piece: string): JoinLink[] {
  const [spaced = '', escaped = ''] = piece.split('#', 2)
  const address = spaced.replace(/\s/g, '')
  const url = parseUrl(SCHEME.test(address) ? address : `https://${address}`)
  if (!url) return []
  // A redirect that leaves the fragment alone has not seen the secret.
  const page = [url, ...[...url.searchParams.values()].map(parseUrl)].find(isJoinPage)
  if (!page) return []
  // Unlike `decodeURIComponent`, this takes broken escapes.
  const fragment = unwrapText(new URLSearchParams(`fragment=${escaped}`).get('fragment')!)
  return [{ appUrl: `${page.origin}${page.pathname.replace(JOIN_PAGE, '/')}`, fragment }]
}

function isJoinPage(url: URL | undefined): boolean {
  return url !== undefined && JOIN_PAGE.test(url.pathname) && !url.pathname.includes('://')
}

function parseUrl(address: string): URL | undefined {
  try {
    return SCHEME.test(address) ? new URL(address) : undefined
  } catch {
    return undefined
  }
}
