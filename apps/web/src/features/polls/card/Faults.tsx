import { BALLOT_FAULTS, type PollView, TRUSTEE_FAULTS } from '@sotto/client'
import type { ReactNode } from 'react'
import { Name } from '../../../ui/common/index.ts'
import { AllNames } from '../AllNames.tsx'

/** The ballots that were left out, and the tellers who were proved wrong. Everyone sees the same. */
export function Faults({ poll: { roll, trustees } }: { poll: PollView }): ReactNode {
  const leftOut = Map.groupBy(
    roll.filter((entry) => entry.leftOut),
    (entry) => entry.leftOut!,
  )
  const atFault = trustees.filter(({ fault }) => fault)
  if (leftOut.size + atFault.length === 0) return null
  return (
    <ul className="field problem" aria-label="Left out">
      {[...leftOut].map(([fault, entries]) => (
        <li key={fault}>
          Left out, because {BALLOT_FAULTS[fault]}: <AllNames of={entries} />.
        </li>
      ))}
      {atFault.map(({ member, name, fault }) => (
        <li key={member}>
          The teller <Name>{name}</Name> {TRUSTEE_FAULTS[fault!]}.
        </li>
      ))}
    </ul>
  )
}
