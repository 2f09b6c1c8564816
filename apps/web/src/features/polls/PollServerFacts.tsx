import type { ReactNode } from 'react'
import type { Outlets } from '../../ui/feature.tsx'

/** The server's record leaves polls out, but the server relays their messages and so learns this much. */
export function PollServerFacts({ view }: Outlets['serverFacts']): ReactNode {
  const poll = view.polls.at(-1)
  if (!poll) return null
  const voters = new Set(poll.roll.map(({ member }) => member)).size
  return (
    <>
      <dt>Last poll</dt>
      <dd>
        {poll.showOfHands ? 'a show of hands' : 'a secret ballot'}: the seats of its {voters}{' '}
        {voters === 1 ? 'voter' : 'voters'}
        {!poll.showOfHands && ` and ${poll.trustees.length} tellers`}, how many ballots each casts, and when
        it began and closed
      </dd>
    </>
  )
}
