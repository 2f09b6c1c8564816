import { describeRule, type Participant, type PollView, translateFailure } from '@sotto/client'
import { phrase, t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { pageLanguage } from '../../../i18n/language.ts'
import { ErrorMessage, formatNumber, memoPerLanguage, Notice, tx, useView } from '../../../ui/common/index.ts'
import { ExposureWarning } from '../ExposureWarning.tsx'
import { isForScripts, isOpen, isRunning } from '../poll-facts.ts'
import { BallotForm } from './BallotForm.tsx'
import { ChairControls } from './ChairControls.tsx'
import { Faults } from './Faults.tsx'
import { Hands } from './Hands.tsx'
import { PollCode } from './PollCode.tsx'
import { PollFacts } from './PollFacts.tsx'
import { PollResult } from './PollResult.tsx'
import { OwnBallots, SaveButtons } from './ResultActions.tsx'
import { Secrecy } from './Secrecy.tsx'

const STAGES: Record<PollView['stage'], string> = {
  keys: phrase('Getting ready…'),
  voting: phrase('Voting is open.'),
  collecting: phrase('Collecting the ballots…'),
  opening: phrase('Counting…'),
  result: phrase('The result is in.'),
  failed: phrase('No result.'),
}

interface Props {
  poll: PollView
  /** Absent outside the meeting, where every poll is over. */
  participant?: Participant
  /** The browser would not store the result. */
  unstored?: boolean
}

export const PollCard = memoPerLanguage(function PollCard({ poll, participant, unstored }: Props): ReactNode {
  // A finished poll never changes, so `memo` would keep it in the old language.
  useView(pageLanguage)
  const { question, stage } = poll
  const host = participant?.host
  const forScripts = isForScripts(poll)
  return (
    <article className="stack poll" aria-label={question.text}>
      <div className="row spread">
        <h2>
          <bdi>{question.text}</bdi>
        </h2>
        {!forScripts && (
          <output className={isOpen(poll) || stage === 'result' ? 'chip good' : 'chip'}>
            {t(STAGES[stage])}
          </output>
        )}
      </div>
      {/* They come first, so that they stay where they are when the ballot goes. */}
      {host && isRunning(poll) && <ChairControls host={host} poll={poll} />}
      {forScripts ? (
        <p>{t('This poll is for scripts. A tab takes no part in it.')}</p>
      ) : (
        <PollBody poll={poll} participant={participant} unstored={unstored} />
      )}
    </article>
  )
})

function PollBody({ poll, participant, unstored }: Props): ReactNode {
  const { question, rule, mine, roll, trustees, failure, showOfHands } = poll
  const ruleText = describeRule(question, rule, formatNumber)
  return (
    <>
      {poll.namesake && (
        <Notice grave>
          {tx(
            '<b>A teller has your name, and is not you.</b> Unless someone else here has that name, whoever set up this poll may be posing as you to read the votes. Say so aloud now.',
          )}
        </Notice>
      )}
      {failure?.reason === 'objection' ? (
        <Notice grave>{translateFailure(failure)}</Notice>
      ) : (
        <ErrorMessage>{failure && translateFailure(failure)}</ErrorMessage>
      )}
      {showOfHands && (
        <p>{tx('<b>A show of hands is not secret.</b> Everyone sees how each person votes.')}</p>
      )}
      {participant && isOpen(poll) && (
        <>
          {!showOfHands && <ExposureWarning roll={roll} />}
          {ruleText && <p className="quiet">{ruleText}</p>}
          {mine ? (
            <BallotForm participant={participant} poll={poll} />
          ) : (
            <p>{t('You are not on the roll.')}</p>
          )}
        </>
      )}
      {!showOfHands && isRunning(poll) && <PollCode poll={poll} />}
      {poll.tally && <PollResult poll={poll} />}
      {showOfHands && !failure && <Hands poll={poll} />}
      <Faults poll={poll} />
      <ErrorMessage>{poll.code && mine?.problem && t(mine.problem)}</ErrorMessage>
      {poll.tally && (
        <>
          <OwnBallots poll={poll} />
          <SaveButtons poll={poll} />
          <ErrorMessage>
            {unstored &&
              t(
                'This browser could not keep the result: its storage is full or blocked. Save the record now.',
              )}
          </ErrorMessage>
        </>
      )}
      <details>
        <summary>
          {showOfHands
            ? t('{count} on the roll', { count: roll.length })
            : t('{count} on the roll, and {tellers, plural, one {# teller} other {# tellers}}', {
                count: roll.length,
                tellers: trustees.length,
              })}
        </summary>
        <PollFacts poll={poll} />
      </details>
      {!showOfHands && <Secrecy poll={poll} />}
    </>
  )
}
