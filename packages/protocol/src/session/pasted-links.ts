// Finds links to the join page in pasted text. Every regular expression here must run in linear time.

const SCHEME = /^https?:\/\//i
/** Matches before a scheme that is not a query's value, or before a host name that a slash follows. */
const LINK_START =
  /(?<!=)(?=https?:\/\/)|(?<![\p{L}\p{N}_./@=%&?#-])(?=(?:localhost|[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)+)(?::\d+)?\/)/iu
const JOIN_PAGE = /\/join[^/]*\/?$/i

interface JoinLink {
  appUrl: string
  fragment: string
}

/** Removes invisible characters, quoted-printable soft breaks, `>` quoting, and a break in a host name. */
export function unwrapText(text: string): string {
  return text
    .replace(/\p{Default_Ignorable_Code_Point}|=\r?\n/gu, '')
    .replace(/(?<=\s)>+/g, '')
    .replace(/(https?:\/\/[\w.-]*) ?\r?\n *(?=[\w.:-]+\/)(?!https?:)/gi, '$1')
}

export function findJoinLinks(text: string): JoinLink[] {
  // Read a lone URL as one link, so that nothing inside a page's address can point it at another server.
  const alone = SCHEME.test(text) && !/\s/.test(text) ? linkAt(text) : []
  if (alone.length > 0) return alone
  // The added space makes the first piece the text before any link.
  return ` ${text}`.split(LINK_START).slice(1).flatMap(linkAt)
}

function linkAt(piece: string): JoinLink[] {
  const [spaced = '', escaped = ''] = piece.split('#', 2)
  const address = spaced.replace(/\s/g, '')
  const url = parseUrl(SCHEME.test(address) ? address : `https://${address}`)
  if (!url) return []
  // A redirecting URL may hold the page in its query. If the fragment is intact, it has not seen the secret.
  const page = [url, ...[...url.searchParams.values()].map(parseUrl)].find(isJoinPage)
  if (!page) return []
  // Unlike `decodeURIComponent`, this tolerates broken escapes.
  const fragment = unwrapText(new URLSearchParams(`fragment=${escaped}`).get('fragment')!)
  return [{ appUrl: `${page.origin}${page.pathname.replace(JOIN_PAGE, '/')}`, fragment }]
}

function isJoinPage(url: URL | undefined): boolean {
  return url !== undefined && JOIN_PAGE.test(url.pathname) && !url.pathname.includes('://')
}

function parseUrl(address: string): URL | undefined {
  return SCHEME.test(address) && URL.canParse(address) ? new URL(address) : undefined
}
