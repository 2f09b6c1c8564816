import type { ChildProcess } from 'node:child_process'
import { setPriority } from 'node:os'
import { forkModule, nextMessage } from '../support/child-process.ts'
import type { Commands } from './voters-process.ts'

/** The lowest priority, so that the crowd's work takes no time from the server or from the sound. */
const NICEST = 19

/** Voters in a process of their own. */
export class VoterGroup {
  readonly #child: ChildProcess
  readonly joined: Promise<unknown>

  /** Only the party that is timed has sound. */
  constructor(link: string, numbers: number[], isTimed: boolean) {
    this.#child = forkModule(
      new URL('voters-process.ts', import.meta.url),
      link,
      isTimed ? 'sound' : 'deaf',
      ...numbers,
    )
    if (!isTimed) setPriority(this.#child.pid!, NICEST)
    this.joined = this.#answer()
  }

  run<Name extends keyof Commands>(
    name: Name,
    ...args: Parameters<Commands[Name]>
  ): ReturnType<Commands[Name]> {
    this.#child.send([name, ...args])
    return this.#answer() as ReturnType<Commands[Name]>
  }

  [Symbol.dispose](): void {
    this.#child.kill()
  }

  /** A string is an error. */
  async #answer(): Promise<unknown> {
    const answer = await nextMessage(this.#child)
    if (typeof answer === 'string') throw new Error(answer)
    return answer
  }
}
