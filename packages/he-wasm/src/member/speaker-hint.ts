// The speaker hint tells listeners who is speaking, and hides it from the server. A speaker puts 1, id, id² …
// id⁸ mod t in its frame, and a silent member zeros. A mix then holds the power sums of the speakers' ids.
import { PLAIN_MODULUS as t } from '../params/compact/parameters.ts'
import { HINT_WORDS, NAMED_SPEAKERS } from '../params/suite.ts'

export interface Speakers {
  count: number
  /** Empty when more than eight speak at once. */
  members: number[]
}

const mod = (x: number): number => ((x % t) + t) % t

/** It does the same work for a speaker as for silence, so that timing reveals nothing. */
export function hintOf(member: number, speaking: boolean): Float64Array {
  const hint = new Float64Array(HINT_WORDS)
  hint[0] = Number(speaking)
  for (let k = 1; k < HINT_WORDS; k++) hint[k] = (hint[k - 1]! * member) % t
  return hint
}

/** Any member can forge a hint, so only one that names distinct people on the roster is believed. */
export function speakersIn(hint: ArrayLike<number>, roster: readonly number[]): Speakers {
  const count = hint[0]!
  if (count < 0 || count > roster.length) return { count: 0, members: [] }
  if (count > NAMED_SPEAKERS) return { count, members: [] }

  // Newton's identities give the polynomial whose roots are the ids: k·a_k = −Σ a_(k−i)·p_i.
  const polynomial = [1]
  for (let k = 1; k <= count; k++) {
    let sum = 0
    for (let i = 1; i <= k; i++) sum += polynomial[k - i]! * hint[i]!
    polynomial.push(divide(mod(-sum), k))
  }
  const members = roster.filter((id) => polynomial.reduce((value, a) => (value * id + a) % t) === 0)
  return members.length === count ? { count, members } : { count: 0, members: [] }
}

function divide(x: number, k: number): number {
  let multiple = x
  while (multiple % k !== 0) multiple += t
  return multiple / k
}
