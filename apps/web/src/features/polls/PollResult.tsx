import { optionsOf, type PollView } from '@sotto/client'
import { BadgeCheck, Download } from 'lucide-react'
import type { ReactNode } from 'react'
import { download } from '../../state/download.ts'
import { ErrorMessage } from '../../ui/common/index.ts'
import { averageOf, isWeighted, pollAsCsv, pollAsJson } from './poll-export.ts'

const formatNumber = (value: number): string =>
  value.toLocaleString('en', {
    maximumFractionDigits: 4,
    maximumSignificantDigits: 4,
    roundingPriority: 'morePrecision',
  })
const percent = new Intl.NumberFormat('en', { style: 'percent', maximumFractionDigits: 1 })

export function PollResult({ poll }: { poll: PollView }): ReactNode {
  const { question, roll, mine, id } = poll
  const { ballots, voted, weight, counts } = poll.tally!
  const average = averageOf(poll)
  const name = `poll-${id.slice(0, 8)}`
  return (
    <>
      <table className="chart" aria-label="Result">
        <tbody>
          {optionsOf(question)?.map((option, i) => (
            <Bar key={option} label={option} share={counts![i]! / (weight || 1)}>
              {formatNumber(counts![i]!)}{' '}
              <span className="quiet">{percent.format(counts![i]! / (weight || 1))}</span>
            </Bar>
          ))}
          {question.kind === 'number' && average !== undefined && (
            <Bar
              label={`Average, from ${question.min} to ${question.max}`}
              share={(average - question.min) / (question.max - question.min)}
            >
              {formatNumber(average)}
            </Bar>
          )}
        </tbody>
      </table>
      <p>
        {voted} of {roll.length} voted{isWeighted(poll) && `, with a weight of ${formatNumber(weight)}`}.
        {ballots < roll.length && ` No ballot came from ${roll.length - ballots}.`}
      </p>
      <p className="quiet">
        {poll.crossChecked
          ? 'Cross-checked: each part of the key was used by two trustees, and they agree.'
          : 'Not cross-checked: only as many trustees as it takes have answered, so one of them could have shifted this result.'}
      </p>
      {mine && !mine.counted && (
        <ErrorMessage>
          {mine.problem ?? 'This tab’s ballot is not among those that were counted.'}
        </ErrorMessage>
      )}
      <div className="row">
        {mine?.counted && (
          <span className="chip good">
            <BadgeCheck /> Your {mine.vote === undefined && 'blank '}ballot was counted
          </span>
        )}
        <span className="spacer" />
        <button onClick={() => download(`${name}.csv`, pollAsCsv(poll, new Date()), 'text/csv')}>
          <Download /> CSV
        </button>
        <button onClick={() => download(`${name}.json`, pollAsJson(poll, new Date()), 'application/json')}>
          <Download /> JSON
        </button>
      </div>
    </>
  )
}

function Bar({ label, share, children }: { label: string; share: number; children: ReactNode }): ReactNode {
  return (
    <tr>
      <th scope="row">
        <bdi>{label}</bdi>
      </th>
      <td className="bar" aria-hidden>
        <meter value={share} />
      </td>
      <td>{children}</td>
    </tr>
  )
}
