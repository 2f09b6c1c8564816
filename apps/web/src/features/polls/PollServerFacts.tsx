import type { ReactNode } from 'react'
import type { Outlets } from '../../ui/feature.tsx'

/** The server's record leaves polls out, but the server relays their messages and so learns this much. */
export function PollServerFacts({ view }: Outlets['serverFacts']): ReactNode {
  const poll = view.polls.at(-1)
  if (!poll) return null
  return (
    <>
      <dt>Last poll</dt>
      <dd>
        the seats of its {poll.roll.length} voters and {poll.trustees.length} trustees, and when it began and
        closed
      </dd>
    </>
  )
}
