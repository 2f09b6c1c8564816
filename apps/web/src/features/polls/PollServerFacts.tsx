import { t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import type { Outlets } from '../../ui/feature.tsx'

/** The server's record leaves polls out, but the server relays their messages and so learns this much. */
export function PollServerFacts({ view }: Outlets['serverFacts']): ReactNode {
  const poll = view.polls.at(-1)
  if (!poll) return null
  const voters = new Set(poll.roll.map(({ member }) => member)).size
  return (
    <>
      <dt>{t('Last poll')}</dt>
      <dd>
        {poll.showOfHands
          ? t(
              'a show of hands: the seats of its {voters, plural, one {# voter} other {# voters}}, how many ballots each casts, and when it began and closed',
              { voters },
            )
          : t(
              'a secret ballot: the seats of its {voters, plural, one {# voter} other {# voters}} and {tellers, plural, one {# teller} other {# tellers}}, how many ballots each casts, and when it began and closed',
              { voters, tellers: poll.trustees.length },
            )}
      </dd>
    </>
  )
}
