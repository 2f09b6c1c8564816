import type { Host, PollView } from '@sotto/client'
import { t } from '@sotto/protocol'
import { type ReactNode, useState } from 'react'
import { DialogActions, DialogButton, ErrorMessage, tx, useAttempt } from '../../../ui/common/index.ts'
import { AllNames } from '../AllNames.tsx'

export function ChairControls({ host, poll }: { host: Host; poll: PollView }): ReactNode {
  const { stage, progress, roll } = poll
  const [problem, attempt] = useAttempt()
  const [problemStage, setProblemStage] = useState(stage)
  const awaited = progress?.awaited.map((name) => ({ name })) ?? []
  const names = <AllNames of={awaited} />
  const run = (command: () => void) => (): void => {
    setProblemStage(stage)
    attempt(command)
  }
  return (
    <div className="field">
      <div className="row">
        {/* It stays in place after the close, so that the second half of a double click lands on it. */}
        <button className="primary" disabled={stage !== 'voting'} onClick={run(() => host.closePoll())}>
          {t('Close and count')}
        </button>
        {stage !== 'opening' && (
          <DialogButton face={t('Cancel the poll')} title={t('Cancel this poll?')}>
            <p>{t('Nothing is counted, and there is no result.')}</p>
            <DialogActions
              cancel={t('Keep it')}
              confirm={t('Cancel it')}
              onConfirm={run(() => host.cancelPoll())}
            />
          </DialogButton>
        )}
      </div>
      <p className="reserved">
        {progress &&
          stage === 'voting' &&
          t('{voted} of {total} have voted.', { voted: progress.voted, total: roll.length })}{' '}
        {awaited.length > 0 &&
          (stage === 'collecting'
            ? tx('Waiting for {names}.', { names })
            : tx('Waiting for the tellers: {names}.', { names }))}
      </p>
      {stage === 'collecting' && progress && awaited.length > 0 && (
        <>
          <p className="quiet" role="timer">
            {progress.secondsLeft === undefined
              ? t('The count waits until their ballots are in, or you go on without them.')
              : t('The count goes on without them in {seconds} s.', { seconds: progress.secondsLeft })}
          </p>
          <div className="row">
            <button disabled={progress.secondsLeft === undefined} onClick={run(() => host.waitForBallots())}>
              {t('Keep waiting')}
            </button>
            <button onClick={run(() => host.countBallots())}>{t('Count now')}</button>
          </div>
        </>
      )}
      <ErrorMessage>{problemStage === stage && problem}</ErrorMessage>
    </div>
  )
}
