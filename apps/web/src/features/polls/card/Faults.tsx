import type { PollView } from '@sotto/client'
import { phrase, t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { Name, tx } from '../../../ui/common/index.ts'
import { AllNames } from '../AllNames.tsx'

const LEFT_OUT = {
  missing: phrase('Left out, because no ballot reached the count: {names}.'),
  late: phrase(
    'Left out, because the ballot is on the board, but the list of ballots was fixed without it: {names}.',
  ),
  invalid: phrase('Left out, because the ballot was not a valid vote: {names}.'),
  'bad-share': phrase('Left out, because the ballot gave a teller a false share: {names}.'),
}
const AT_FAULT = {
  'false-complaint': phrase('The teller {name} complained of a good ballot.'),
  'false-sum': phrase('The teller {name} gave a false sum.'),
}

/** The ballots that were left out, and the tellers who were proved wrong. Everyone sees the same. */
export function Faults({ poll: { roll, trustees } }: { poll: PollView }): ReactNode {
  const leftOut = Map.groupBy(
    roll.filter((entry) => entry.leftOut),
    (entry) => entry.leftOut!,
  )
  const atFault = trustees.filter(({ fault }) => fault)
  if (leftOut.size + atFault.length === 0) return null
  return (
    <ul className="field problem" aria-label={t('Left out')}>
      {[...leftOut].map(([fault, entries]) => (
        <li key={fault}>{tx(LEFT_OUT[fault], { names: <AllNames of={entries} /> })}</li>
      ))}
      {atFault.map(({ member, name, fault }) => (
        <li key={member}>{tx(AT_FAULT[fault!], { name: <Name>{name}</Name> })}</li>
      ))}
    </ul>
  )
}
