import { type PollView, quorumOfTrustees } from '@sotto/client'
import type { ReactNode } from 'react'
import { AllNames } from '../AllNames.tsx'
import { isOpen, isTeller } from '../poll-facts.ts'

export function PollCode({ poll }: { poll: PollView }): ReactNode {
  const { code, trustees, threshold } = poll
  // Any `threshold` tellers include one of this many, so a false poll cannot get past them all.
  const readers = trustees.length - threshold + 1
  const away = trustees.filter(({ present }) => !present)
  return (
    <section className="field inset" aria-label="Poll code">
      <h3>Poll code</h3>
      <code className="poll-code" translate="no">
        {code ?? '…'}
      </code>
      {isTeller(poll) && (
        <p>
          <strong>You are a teller</strong>, and this code is yours.
          {isOpen(poll) && ' Read it aloud when you are asked.'} Stay until the result is in.
        </p>
      )}
      {isOpen(poll) && (
        <p className="quiet">
          Ask {readers} of the tellers to read their code aloud. If yours differs, do not vote, and say so.
          The tellers are <AllNames of={trustees} />.
        </p>
      )}
      {away.length > 0 && (
        <p className="problem">
          Away: <AllNames of={away} />. The count needs {quorumOfTrustees(trustees.length, threshold)} of the{' '}
          {trustees.length} tellers.
        </p>
      )}
    </section>
  )
}
