/** A subcommand of `npm run bench`. */
export interface Benchmark {
  about: string
  /** Flags that take a whole number, each with its description and its default. */
  options?: Record<string, [about: string, usual: number]>
  /** Flags that name a file to write, each with its description. */
  outputs?: Record<string, string>
  /** Positional arguments, in Commander's notation. */
  argument?: [syntax: string, about: string]
  /** Modules are loaded on demand, because many load WebAssembly or a browser's driver. */
  load(): Promise<{
    /** Gives the results, and writes its progress to stderr. */
    run(options: never, args: string[]): Promise<object>
    /** Draws the results as SVG. Each key is the name of a file that `--plots` writes, without `.svg`. */
    plots?(results: never): Record<string, string>
  }>
}
