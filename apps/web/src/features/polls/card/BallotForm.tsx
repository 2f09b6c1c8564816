import type { Participant, PollView, Vote } from '@sotto/client'
import { t } from '@sotto/protocol'
import { type ReactNode, useState } from 'react'
import { isolate, Switch, tx } from '../../../ui/common/index.ts'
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
        <p>{tx('You vote for {names}.', { names: <AllNames of={entries} /> })}</p>
      )}
      {ballots.length > 1 && (
        <Switch on={wantsSplit} onChange={split}>
          {t('Vote separately for each')}
        </Switch>
      )}
      {wantsSplit ? (
        ballots.map(({ index, vote }, i) => (
          <VoteInput
            key={index}
            question={question}
            owner={t('Ballot of {name}', { name: isolate(roll[index]!.name) })}
            vote={vote}
            onVote={(chosen) => participant.vote(chosen, i)}
          />
        ))
      ) : (
        <VoteInput
          question={question}
          owner={ballots.length > 1 ? t('All your ballots') : undefined}
          vote={firstVote}
          onVote={(chosen) => participant.vote(chosen)}
        />
      )}
      <p className="quiet">
        {weight !== ballots.length &&
          (ballots.length > 1
            ? t('Your weight is {weight} in all.', { weight })
            : t('Your weight is {weight}.', { weight }))}{' '}
        {showOfHands
          ? t('You can change your hand until the poll closes. It is cast then, so stay in the meeting.')
          : t('You can change your vote until the poll closes. It is cast then, so stay in the meeting.')}
      </p>
    </div>
  )
}
