import type { Question, Rule } from '@sotto/protocol'
import type { Tally } from './vote.ts'

export const SIMPLE_MAJORITY: Rule = {
  fraction: [1, 2],
  of: 'cast',
  abstentions: false,
  quorum: 0,
  absent: 0,
}

/** What a poll decided, by its rule. Amounts are weights. */
export interface Verdict {
  /** Only a motion is carried or not. Any poll can lack its quorum. */
  outcome?: 'carried' | 'not-carried' | 'no-quorum'
  /** The weight of the counted ballots, blank ones too. */
  present: number
  /** For a motion: what the rule's fraction is taken of, and the fewest votes for Yes that carry it. */
  base?: number
  needed?: number
  /** For an election: the candidates who have a seat, and those who are tied for the seats that are left. */
  elected?: number[]
  tied?: number[]
}

export const isHalf = ({ fraction: [part, whole] }: Rule): boolean => 2 * part === whole

export function verdictOf(
  { question, rule }: { question: Question; rule: Rule },
  { weight, counts = [] }: Tally,
  turnout: { present: number; roll: number },
): Verdict {
  const { present } = turnout
  if (present < rule.quorum) return { outcome: 'no-quorum', present }
  if (question.kind === 'election') return { present, ...winnersOf(counts, question.seats) }
  if (question.kind !== 'motion') return { present }

  const [yes = 0, , abstained = 0] = counts
  const all = { cast: weight, present, roll: turnout.roll + rule.absent }[rule.of]
  const base = all - (rule.abstentions ? 0 : abstained)
  const [part, whole] = rule.fraction
  const needed = isHalf(rule) ? Math.floor(base / 2) + 1 : Math.max(1, Math.ceil((base * part) / whole))
  return { outcome: yes >= needed ? 'carried' : 'not-carried', present, base, needed }
}

/** Nobody is elected without a vote. */
function winnersOf(counts: readonly number[], seats: number): Pick<Verdict, 'elected' | 'tied'> {
  const ranked = [...counts.keys()].filter((one) => counts[one]! > 0).sort((a, b) => counts[b]! - counts[a]!)
  const [lastIn, firstOut] = [seats - 1, seats].map((place) => counts[ranked[place] ?? -1])
  const tied =
    firstOut !== undefined && lastIn === firstOut ? ranked.filter((one) => counts[one] === lastIn) : []
  return { elected: ranked.slice(0, seats).filter((one) => !tied.includes(one)), tied }
}
