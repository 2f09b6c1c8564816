import type { Participant, PollView, Vote } from '@sotto/client'
import { type ReactNode, useState } from 'react'
import { formatNumber, isolate, Switch } from '../../../ui/common/index.ts'
import { AllNames } from '../AllNames.tsx'
import { VoteInput } from './VoteInput.tsx'

const textOf = (vote: Vote | undefined): string | undefined => JSON.stringify(vote)

/** This person's own ballot, and one for each proxy that they hold. */
export function BallotForm({ participant, poll }: { participant: Participant; poll: PollView }): ReactNode {
  const { question, roll, showOfHands } = poll
  const { ballots } = poll.mine!
  const entries = ballots.map(({ index }) => roll[index]!)
  const firstVote = ballots[0]!.vote
  const differ = ballots.some(({ vote }) => textOf(vote) !== textOf(firstVote))
  const [wantsSplit, setSplit] = useState(differ)
  const weight = entries.reduce((sum, entry) => sum + entry.weight, 0)

  function split(on: boolean): void {
    // One control cannot show votes that differ, so all take the first.
    if (!on) participant.vote(firstVote)
    setSplit(on)
  }

  return (
    <div className="stack">
      {entries.some(({ heldBy }) => heldBy) && (
        <p>
          You vote for <AllNames of={entries} />.
        </p>
      )}
      {ballots.length > 1 && (
        <Switch on={wantsSplit} onChange={split}>
          Vote separately for each
        </Switch>
      )}
      {wantsSplit ? (
        ballots.map(({ index, vote }, i) => (
          <VoteInput
            key={index}
            question={question}
            owner={`Ballot of ${isolate(roll[index]!.name)}`}
            vote={vote}
            onVote={(chosen) => participant.vote(chosen, i)}
          />
        ))
      ) : (
        <VoteInput
          question={question}
          owner={ballots.length > 1 ? 'All your ballots' : undefined}
          vote={firstVote}
          onVote={(chosen) => participant.vote(chosen)}
        />
      )}
      <p className="quiet">
        {weight !== ballots.length &&
          `Your weight is ${formatNumber(weight)}${ballots.length > 1 ? ' in all' : ''}. `}
        You can change your {showOfHands ? 'hand' : 'vote'} until the poll closes. It is cast then, so stay in
        the meeting.
      </p>
    </div>
  )
}
