import type { Host, PollView } from '@sotto/client'
import { type ReactNode, useState } from 'react'
import { DialogActions, DialogButton, ErrorMessage, useAttempt } from '../../../ui/common/index.ts'
import { AllNames } from '../AllNames.tsx'

export function ChairControls({ host, poll }: { host: Host; poll: PollView }): ReactNode {
  const { stage, progress, roll } = poll
  const [problem, attempt] = useAttempt()
  const [problemStage, setProblemStage] = useState(stage)
  const awaited = progress?.awaited.map((name) => ({ name })) ?? []
  const run = (command: () => void) => (): void => {
    setProblemStage(stage)
    attempt(command)
  }
  return (
    <div className="field">
      <div className="row">
        {/* It stays in place after the close, so that the second half of a double click lands on it. */}
        <button className="primary" disabled={stage !== 'voting'} onClick={run(() => host.closePoll())}>
          Close and count
        </button>
        {stage !== 'opening' && (
          <DialogButton face="Cancel the poll" title="Cancel this poll?">
            <p>Nothing is counted, and there is no result.</p>
            <DialogActions cancel="Keep it" confirm="Cancel it" onConfirm={run(() => host.cancelPoll())} />
          </DialogButton>
        )}
      </div>
      <p className="reserved">
        {progress && stage === 'voting' && `${progress.voted} of ${roll.length} have voted. `}
        {awaited.length > 0 && (
          <>
            Waiting for {stage !== 'collecting' && 'the tellers: '}
            <AllNames of={awaited} />.
          </>
        )}
      </p>
      {stage === 'collecting' && progress && awaited.length > 0 && (
        <>
          <p className="quiet" role="timer">
            {progress.secondsLeft === undefined
              ? 'The count waits until their ballots are in, or you go on without them.'
              : `The count goes on without them in ${progress.secondsLeft} s.`}
          </p>
          <div className="row">
            <button disabled={progress.secondsLeft === undefined} onClick={run(() => host.waitForBallots())}>
              Keep waiting
            </button>
            <button onClick={run(() => host.countBallots())}>Count now</button>
          </div>
        </>
      )}
      <ErrorMessage>{problemStage === stage && problem}</ErrorMessage>
    </div>
  )
}
