import type { LineCommand } from './line-commands.ts'

type Announced = Extract<LineCommand, { type: 'round' }>
export type Round = Announced & { query?: Extract<LineCommand, { type: 'query' }> }

/** The one before, the one in force, and the next. */
const KEPT = 3

/** What a line has been told about the rounds that frames may name. */
export class KnownRounds {
  #rounds: Round[] = []

  handle(command: LineCommand): void {
    if (command.type === 'stop') this.#rounds = []
    if (command.type === 'round') this.#rounds = [...this.#rounds, { ...command }].slice(-KEPT)
    if (command.type !== 'query') return
    const queried = this.#rounds.find(({ round }) => round === command.round)
    if (queried) queried.query = command
  }

  /** If news of a round is late, the server goes on with the last query. */
  at(number: number): Round | undefined {
    return this.#rounds.findLast(({ round }) => round <= number)
  }
}
