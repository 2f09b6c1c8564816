import type { Participant, PollView } from '@sotto/client'
import type { ReactNode } from 'react'
import { DialogActions, DialogButton, ErrorMessage, isolate, useAttempt } from '../../ui/common/index.ts'
import { BallotForm } from './BallotForm.tsx'
import { ExposureWarning } from './ExposureWarning.tsx'
import { isWeighted } from './poll-export.ts'
import { PollResult } from './PollResult.tsx'

const STAGES: Record<PollView['stage'], string> = {
  keys: 'The trustees are making a key…',
  voting: 'Voting is open.',
  collecting: 'Collecting the ballots…',
  opening: 'The trustees are opening the total…',
  result: 'The result is in.',
  failed: 'No result.',
}
/** A longer roll is folded away. */
const SHORT_ROLL = 12

export const isRunning = ({ stage }: PollView): boolean => stage !== 'result' && stage !== 'failed'

export function PollCard({ participant, poll }: { participant: Participant; poll: PollView }): ReactNode {
  const { host } = participant
  const { question, stage, mine, roll, trustees, threshold, failure } = poll
  const [problem, attempt] = useAttempt()
  const open = stage === 'keys' || stage === 'voting'
  const weighted = isWeighted(poll)
  const voterLabels = roll.map(
    ({ name, weight }) => isolate(name) + (weighted ? ` (${weight.toLocaleString('en')})` : ''),
  )
  const trusteeLabels = trustees.map(({ name, present }) => isolate(name) + (present ? '' : ' (gone)'))
  /** How many trustees any two groups of `threshold` must have in common. */
  const overlap = 2 * threshold - trustees.length
  return (
    <article className="stack poll" aria-label={question.text}>
      <div className="row spread">
        <h2>
          <bdi>{question.text}</bdi>
        </h2>
        <output className={open || stage === 'result' ? 'chip good' : 'chip'}>{STAGES[stage]}</output>
      </div>
      {failure && <ErrorMessage>{`${failure.message} It can be run again.`}</ErrorMessage>}
      {open && <ExposureWarning roll={roll} />}
      {open &&
        (mine ? (
          <BallotForm participant={participant} question={question} mine={mine} />
        ) : (
          <p>You are not on the roll.</p>
        ))}
      {poll.tally && <PollResult poll={poll} />}
      {host && isRunning(poll) && (
        <div className="row">
          <button
            className="primary"
            disabled={stage !== 'voting'}
            onClick={() => attempt(() => host.closePoll())}
          >
            Close and count
          </button>
          {stage !== 'opening' && (
            <DialogButton face="Cancel the poll" title="Cancel this poll?">
              <p>No ballot is opened, and nobody learns any result.</p>
              <DialogActions
                cancel="Keep it"
                confirm="Cancel it"
                onConfirm={() => attempt(() => host.cancelPoll())}
              />
            </DialogButton>
          )}
        </div>
      )}
      <ErrorMessage>{problem}</ErrorMessage>
      <details open={open && roll.length <= SHORT_ROLL}>
        <summary>
          {roll.length} on the roll, and {trustees.length} trustees, of whom any {threshold} open the result
        </summary>
        <dl className="facts">
          <dt>Roll</dt>
          <dd translate="no">{voterLabels.join(', ')}</dd>
          <dt>Trustees</dt>
          <dd translate="no">{trusteeLabels.join(', ')}</dd>
          <dt>Poll code</dt>
          <dd>
            <code className="security-code" translate="no">
              {poll.code ?? '…'}
            </code>
          </dd>
        </dl>
      </details>
      <details>
        <summary>How secret is my vote?</summary>
        <ul className="stack quiet">
          <li>
            Only the total is opened. It takes {threshold} trustees to decrypt anything, and that many
            together could read each ballot. A host and a server
            {overlap > 0 && `, with ${overlap} of the trustees,`} could also have two totals opened that
            differ by one ballot.
          </li>
          <li>
            Your vote hides only among the honest voters who really voted. If they all agree, it shows. A host
            and a server together can shrink that group, by whom they put on the roll and whose ballots they
            drop.
          </li>
          <li>
            Nothing proves that a ballot is well formed. A cheating voter can void the poll unseen, or give
            one choice more than their weight by taking as much from another.
          </li>
          <li>
            Have a trustee read out the poll code. If yours is the same, the host has shown you the same poll
            and key.
          </li>
        </ul>
      </details>
    </article>
  )
}
