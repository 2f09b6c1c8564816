/**
 * The app's base URL, ending in a slash. It comes from this script's URL and not the page's, because a static
 * host may serve the join page at `join` or at `join/`.
 */
export const APP_URL: string = import.meta.env.DEV
  ? `${location.origin}/`
  : new URL(/* @vite-ignore */ '..', import.meta.url).href

export function isAtJoinPage(): boolean {
  return /^join[^/]*\/?$/.test(location.pathname.slice(new URL(APP_URL).pathname.length))
}
