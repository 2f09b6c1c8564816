// The speaker hint tells listeners who is speaking, and hides it from the server. A speaker puts 1, id, id² …
// id⁸ mod t in its frame, and a silent member zeros. A mix then holds the power sums of the speakers' ids.
import { HINT_WORDS, NAMED_SPEAKERS } from '../params/suite.ts'

export interface Speakers {
  count: number
  /** Empty when more than eight speak at once. */
  members: number[]
}

/** The power sums of a mix, modulo the prime that its suite uses. */
export interface SpeakerHint {
  sums: Float64Array
  modulus: number
}

/** For a suite whose plaintexts have no such prime of their own. */
export const USUAL_HINT_MODULUS = 1_048_573

/** It does the same work for a speaker as for silence, so that timing reveals nothing. */
export function hintOf(member: number, speaking: boolean, t = USUAL_HINT_MODULUS): Float64Array {
  const hint = new Float64Array(HINT_WORDS)
  hint[0] = Number(speaking)
  for (let k = 1; k < HINT_WORDS; k++) hint[k] = (hint[k - 1]! * member) % t
  return hint
}

/** Any member can forge a hint, so only one that names distinct people on the roster is believed. */
export function speakersIn(hint: SpeakerHint, roster: readonly number[]): Speakers {
  const count = hint.sums[0]!
  if (count < 0 || count > roster.length) return { count: 0, members: [] }
  if (count > NAMED_SPEAKERS) return { count, members: [] }
  const members = rootsAmong(hint, roster)
  return members.length === count ? { count, members } : { count: 0, members: [] }
}

/** False only if the hint shows that this member is not among the speakers. */
export function mayInclude(hint: SpeakerHint, member: number): boolean {
  return hint.sums[0]! > NAMED_SPEAKERS || rootsAmong(hint, [member]).length > 0
}

/** Newton's identities give the polynomial whose roots are the ids: k·a_k = −Σ a_(k−i)·p_i. */
function rootsAmong({ sums, modulus: t }: SpeakerHint, ids: readonly number[]): number[] {
  const polynomial = [1]
  for (let k = 1; k <= sums[0]!; k++) {
    let sum = 0
    for (let i = 1; i <= k; i++) sum += polynomial[k - i]! * sums[i]!
    polynomial.push(divide(((-sum % t) + t) % t, k, t))
  }
  return ids.filter((id) => polynomial.reduce((value, a) => (value * id + a) % t) === 0)
}

function divide(x: number, k: number, t: number): number {
  let multiple = x
  while (multiple % k !== 0) multiple += t
  return multiple / k
}
