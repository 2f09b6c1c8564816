import { bytesToHex } from '@noble/curves/utils.js'
import { foldName, type Knock, type Roll, type RollPerson } from '@sotto/protocol'
import type { Roster } from './roster.ts'

type Shown = Pick<Knock, 'signingKey' | 'pass'>

/** Matches the passes in knocks with the roll. */
export class PersonalLinks {
  readonly #roster: Roster
  readonly #roll: () => Roll | undefined
  readonly #byPass = new WeakMap<Roll, Map<string | undefined, RollPerson>>()

  constructor(roster: Roster, roll: () => Roll | undefined) {
    this.#roster = roster
    this.#roll = roll
  }

  rowOf(pass: string | undefined): RollPerson | undefined {
    const roll = this.#roll()
    if (!roll) return undefined
    if (!this.#byPass.has(roll)) this.#byPass.set(roll, new Map(roll.entries.map((row) => [row.pass, row])))
    return this.#byPass.get(roll)!.get(pass)
  }

  /** Whether somebody with another key has been let in by this pass. */
  isTaken({ signingKey, pass }: Shown): boolean {
    if (!this.rowOf(pass)) return false
    const key = bytesToHex(signingKey)
    return this.#roster.records.some((record) => record.pass === pass && record.signingKey !== key)
  }

  /** Whether a member comes back with a free pass that is new to this leader, and is for another name. */
  needsApproval(knock: Shown & Pick<Knock, 'name'>): boolean {
    const row = this.rowOf(knock.pass)
    if (!row || this.#roster.findRecord(knock.signingKey)?.pass === knock.pass) return false
    return foldName(row.name) !== foldName(knock.name) && !this.isTaken(knock)
  }

  /** Gives a test of whether one of these knocks has a pass that is taken, or that another of them has too. */
  sharedAmong(knocks: readonly Shown[]): (knock: Shown) => boolean {
    const byPass = Map.groupBy(knocks, ({ pass }) => pass)
    return (knock) => byPass.get(knock.pass)!.length > 1 || this.isTaken(knock)
  }
}
