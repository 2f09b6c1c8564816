/** Ends in a slash. It comes from the script's URL, since a static host may serve the page at `join` or `join/`. */
export const APP_URL: string = import.meta.env.DEV
  ? `${location.origin}/`
  : new URL(/* @vite-ignore */ '..', import.meta.url).href

export function isAtJoinPage(): boolean {
  return /^join[^/]*\/?$/.test(location.pathname.slice(new URL(APP_URL).pathname.length))
}
