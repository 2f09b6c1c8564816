import { type PollView, quorumOfTrustees } from '@sotto/client'
import { t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { tx } from '../../../ui/common/index.ts'
import { AllNames } from '../AllNames.tsx'
import { isOpen, isTeller } from '../poll-facts.ts'

export function PollCode({ poll }: { poll: PollView }): ReactNode {
  const { code, trustees, threshold } = poll
  // Any `threshold` tellers include one of this many, so a false poll cannot get past them all.
  const readers = trustees.length - threshold + 1
  const away = trustees.filter(({ present }) => !present)
  return (
    <section className="field inset" aria-label={t('Poll code')}>
      <h3>{t('Poll code')}</h3>
      <code className="poll-code" translate="no" dir="ltr">
        {code ?? '…'}
      </code>
      {isTeller(poll) && (
        <p>
          {isOpen(poll)
            ? tx(
                '<b>You are a teller</b>, and this code is yours. Read it aloud when you are asked. Stay until the result is in.',
              )
            : tx('<b>You are a teller</b>, and this code is yours. Stay until the result is in.')}
        </p>
      )}
      {isOpen(poll) && (
        <p className="quiet">
          {tx(
            'Ask {readers} of the tellers to read their code aloud. If yours differs, do not vote, and say so. The tellers are {names}.',
            { readers, names: <AllNames of={trustees} /> },
          )}
        </p>
      )}
      {away.length > 0 && (
        <p className="problem">
          {tx('Away: {names}. The count needs {needed} of the {total} tellers.', {
            names: <AllNames of={away} />,
            needed: quorumOfTrustees(trustees.length, threshold),
            total: trustees.length,
          })}
        </p>
      )}
    </section>
  )
}
