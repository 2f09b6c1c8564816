/**
 * The app's folder, with a slash at the end. It is taken from this script's address, because a static host may show
 * the join page at `join` or at `join/`.
 */
export const APP_URL: string = import.meta.env.DEV
  ? `${location.origin}/`
  : new URL(/* @vite-ignore */ '..', import.meta.url).href

export function isAtJoinPage(): boolean {
  return /^join[^/]*\/?$/.test(location.pathname.slice(new URL(APP_URL).pathname.length))
}
