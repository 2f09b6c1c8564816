import type { LineCommand } from './line-commands.ts'

type Announced = Extract<LineCommand, { type: 'round' }>
export type Round = Announced & { query?: Extract<LineCommand, { type: 'query' }> }

/** The previous round, the current one, and the next. */
const KEPT = 3

/** Remembers the latest rounds and this client's query in each, since a line's frame names only its round. */
export class RoundQueryCache {
  #rounds: Round[] = []

  handle(command: LineCommand): void {
    if (command.type === 'stop') this.#rounds = []
    if (command.type === 'round') this.#rounds = [...this.#rounds, { ...command }].slice(-KEPT)
    if (command.type !== 'query') return
    const queried = this.#rounds.find(({ round }) => round === command.round)
    if (queried) queried.query = command
  }

  /** Falls back on an earlier round, since the server answers the last query until it has a new one. */
  at(number: number): Round | undefined {
    return this.#rounds.findLast(({ round }) => round <= number)
  }
}
