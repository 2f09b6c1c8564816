import type { LineCommand } from '../../../media/media-pipeline.ts'

type Announced = Extract<LineCommand, { type: 'round' }>
export type Round = Announced & { aim?: Extract<LineCommand, { type: 'aim' }> }

/** The one before, the one in force, and the next. */
const KEPT = 3

/** What a line has been told about the rounds that frames may name. */
export class KnownRounds {
  #rounds: Round[] = []

  handle(command: LineCommand): void {
    if (command.type === 'stop') this.#rounds = []
    if (command.type === 'round') this.#rounds = [...this.#rounds, { ...command }].slice(-KEPT)
    if (command.type !== 'aim') return
    const aimed = this.#rounds.find(({ round }) => round === command.round)
    if (aimed) aimed.aim = command
  }

  /** If news of a round is late, the server goes on with the last query. */
  at(number: number): Round | undefined {
    return this.#rounds.findLast(({ round }) => round <= number)
  }
}
