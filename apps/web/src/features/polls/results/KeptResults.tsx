import { t } from '@sotto/protocol'
import { type ReactNode, useEffect, useState } from 'react'
import { DialogActions, DialogButton, ErrorMessage, useView } from '../../../ui/common/index.ts'
import type { Outlets } from '../../../ui/feature.tsx'
import { PollCard } from '../card/PollCard.tsx'
import { dateOf } from '../poll-facts.ts'
import { RecordCheck } from './RecordCheck.tsx'
import { type KeptResult, resultsOf, resultStore } from './result-store.ts'

export function HomeSections(): ReactNode {
  const results = useView(resultStore)
  // Another tab may have kept more since this page was loaded.
  useEffect(() => void resultStore.load(), [])
  return (
    <>
      <RecordCheck />
      {results.length > 0 && (
        <details className="advanced">
          <summary>{t('Poll results ({count})', { count: results.length })}</summary>
          <div className="card stack">
            <ResultList results={results} />
          </div>
        </details>
      )}
    </>
  )
}

export function ResultsAfterMeeting({ meeting }: Outlets['afterMeeting']): ReactNode {
  const results = resultsOf(useView(resultStore), meeting)
  if (results.length === 0) return null
  return (
    <section className="card stack" aria-label={t('Poll results')}>
      <h2>{t('Poll results')}</h2>
      {results.some(({ unstored }) => unstored) ? (
        <ErrorMessage>
          {t('This browser could not keep them all. Save them before you close this page.')}
        </ErrorMessage>
      ) : (
        <p className="quiet">{t('This browser keeps them, and lists them on the start page.')}</p>
      )}
      <ResultList results={results} newestOpen />
    </section>
  )
}

function ResultList({
  results,
  newestOpen = false,
}: {
  results: KeptResult[]
  newestOpen?: boolean
}): ReactNode {
  return (
    <ul className="stack kept-results">
      {results.map((result, i) => (
        <ResultItem key={result.poll.id} result={result} startsOpen={newestOpen && i === 0} />
      ))}
    </ul>
  )
}

/** The card is drawn only while it is open, since a browser may have kept hundreds. */
function ResultItem({ result, startsOpen }: { result: KeptResult; startsOpen: boolean }): ReactNode {
  const { poll, unstored } = result
  const [open, setOpen] = useState(startsOpen)
  const [problem, setProblem] = useState<string>()
  const forget = (): void =>
    void resultStore.forget(result).catch(() => setProblem(t('This browser would not delete it.')))
  return (
    <li>
      <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          <bdi>{poll.question.text}</bdi> <span className="quiet">{dateOf(poll)}</span>
        </summary>
        {open && (
          <div className="stack">
            <PollCard poll={poll} unstored={unstored} />
            <div className="row">
              <DialogButton
                face={t('Forget this result')}
                className="danger"
                title={t('Forget this result?')}
              >
                <p>
                  {t('It is deleted from this browser, with its record. Files that you have saved stay.')}
                </p>
                <DialogActions cancel={t('Keep it')} confirm={t('Forget it')} onConfirm={forget} />
              </DialogButton>
            </div>
            <ErrorMessage>{problem}</ErrorMessage>
          </div>
        )}
      </details>
    </li>
  )
}
