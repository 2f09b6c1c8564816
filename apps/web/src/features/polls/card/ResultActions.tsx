import type { PollView } from '@sotto/client'
import { t } from '@sotto/protocol'
import { BadgeCheck, Download } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { download } from '../../../state/files.ts'
import { ErrorMessage, Name, tx } from '../../../ui/common/index.ts'
import { pollAsCsv, pollAsJson } from '../results/poll-export.ts'
import { resultStore } from '../results/result-store.ts'
import { Code } from './Code.tsx'

/** It reads the same for a blank ballot, so that it is no receipt of how anyone voted. */
export function OwnBallots({ poll: { mine, roll } }: { poll: PollView }): ReactNode {
  if (!mine?.counted) return null
  const several = mine.ballots.length > 1
  return (
    <div className="row">
      <span className="chip good">
        <BadgeCheck /> {several ? t('Your ballots were counted') : t('Your ballot was counted')}
      </span>
      <ul className="quiet">
        {mine.ballots.map(({ index }) => {
          const fingerprint = <Code>{roll[index]!.fingerprint}</Code>
          return (
            <li key={index}>
              {several ? (
                <>
                  <Name>{roll[index]!.name}</Name>: {fingerprint}
                </>
              ) : (
                tx('Fingerprint: {fingerprint}', { fingerprint })
              )}
            </li>
          )
        })}
      </ul>
    </div>
  )
}

export function SaveButtons({ poll }: { poll: PollView }): ReactNode {
  const [problem, setProblem] = useState<string>()
  const name = `poll-${poll.id.slice(0, 8)}`

  async function saveRecord(): Promise<void> {
    const record = await resultStore.recordOf(poll).catch(() => undefined)
    setProblem(
      record ? undefined : t('This browser no longer has the record. Anyone else who was there can save it.'),
    )
    if (record) download(`${name}-record.json`, record, 'application/json')
  }

  return (
    <div className="field">
      <div className="row">
        <button onClick={() => void saveRecord()}>
          <Download /> {t('Save the record')}
        </button>
        <button onClick={() => download(`${name}.csv`, pollAsCsv(poll, new Date()), 'text/csv')}>
          <Download /> CSV
        </button>
        <button onClick={() => download(`${name}.json`, pollAsJson(poll, new Date()), 'application/json')}>
          <Download /> JSON
        </button>
      </div>
      <p className="quiet">
        {poll.crossChecked
          ? t(
              'This device has checked the count. With the record, anyone can check it again. CSV and JSON are summaries.',
            )
          : t('With the record, anyone can check it again. CSV and JSON are summaries.')}
      </p>
      <ErrorMessage>{problem}</ErrorMessage>
    </div>
  )
}
