/** A failure that the user can mend. It is printed without a stack. */
export class CommandError extends Error {}

/** Progress and notices go to stderr, so that stdout holds only results. */
export function printStatus(line: string): void {
  process.stderr.write(`${line}\n`)
}

/** A percentage that rewrites itself on a terminal, and is a few plain lines in a log. */
export function progress(label: string): (share: number) => void {
  const step = process.stderr.isTTY ? 1 : 25
  let shown = -1
  return (share) => {
    const percent = Math.floor((100 * share) / step) * step
    if (percent === shown) return
    shown = percent
    process.stderr.write(`${label} ${percent}%${process.stderr.isTTY && percent < 100 ? '\r' : '\n'}`)
  }
}
