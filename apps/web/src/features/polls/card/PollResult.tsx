import {
  type Decided,
  explainVerdict,
  optionsOf,
  OUTCOMES,
  type PollView,
  sharesOf,
  stepOf,
} from '@sotto/client'
import { t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { pageLanguage } from '../../../i18n/language.ts'
import { formatNumber, isolate, writeNumber } from '../../../ui/common/index.ts'
import { decidedOf, isWeighted } from '../poll-facts.ts'

/** An average is shown to this many more decimal places than its votes can have. */
const SPARE_DECIMALS = 2
/** Beyond these, the digits of a JavaScript number may be wrong. */
const SURE_DIGITS = 15

export function PollResult({ poll }: { poll: PollView }): ReactNode {
  const decided = decidedOf(poll)
  const { question, tally, verdict } = decided
  const turnout = { voted: tally.voted, total: poll.roll.length, weight: tally.weight }
  const explanation = `${explainVerdict(decided, formatNumber)} ${describeTie(decided)}`.trim()
  return (
    <>
      {(verdict.outcome || explanation) && (
        <div>
          {verdict.outcome && <p className={`outcome ${verdict.outcome}`}>{t(OUTCOMES[verdict.outcome])}</p>}
          <p>{explanation}</p>
        </div>
      )}
      {question.kind === 'number' ? <Average {...decided} range={question} /> : <Counts {...decided} />}
      <p>
        {isWeighted(poll)
          ? t('{voted} of {total} voted, with a weight of {weight}.', turnout)
          : t('{voted} of {total} voted.', turnout)}
      </p>
    </>
  )
}

/** A verdict covers ties in an election, but not among options. */
function describeTie({ question, tally: { counts = [] }, verdict }: Decided): string {
  if (question.kind !== 'choice' || verdict.outcome) return ''
  const most = Math.max(...counts)
  const first = question.options.filter((_, i) => counts[i] === most)
  return most > 0 && first.length > 1
    ? t('A tie for first place: {names}.', { names: first.map(isolate).join(', ') })
    : ''
}

function Counts(decided: Decided): ReactNode {
  const { question, tally, verdict } = decided
  const { caption, shares, decimals } = sharesOf(decided, formatNumber)
  const percent = new Intl.NumberFormat(pageLanguage.locale, {
    style: 'percent',
    maximumFractionDigits: decimals,
  })
  return (
    <table className="chart" aria-label={t('Result')}>
      <caption className="quiet">{caption}</caption>
      <tbody>
        {optionsOf(question)!.map((option, i) => (
          <tr key={option}>
            <th scope="row">
              <bdi>{option}</bdi>{' '}
              {verdict.elected?.includes(i) && <span className="tag good">{t('elected')}</span>}
              {verdict.tied?.includes(i) && <span className="tag">{t('tied')}</span>}
            </th>
            <td className="bar" aria-hidden>
              {shares[i] !== undefined && <meter value={shares[i]} />}
            </td>
            <td>
              {formatNumber(tally.counts![i]!)}{' '}
              <span className="quiet">{shares[i] !== undefined && percent.format(shares[i])}</span>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  )
}

const decimalsOf = (value: number): number => writeNumber(value, 'en').split('.')[1]?.length ?? 0

/** Marks a number that has been rounded. */
function formatRounded(value: number, decimals: number): string {
  const shown = Number(Number(value.toFixed(Math.min(100, decimals))).toPrecision(SURE_DIGITS)) + 0
  return (shown === value && Math.abs(value) < 10 ** SURE_DIGITS ? '' : '≈ ') + formatNumber(shown)
}

function Average({ tally, range }: Decided & { range: Parameters<typeof stepOf>[0] }): ReactNode {
  const { min, max } = range
  const average = tally.averages?.[0]
  if (average === undefined) return null
  const decimals = Math.max(decimalsOf(min), decimalsOf(stepOf(range)))
  return (
    <table className="chart" aria-label={t('Result')}>
      <caption className="quiet">
        {t('That is a sum of {sum}, divided by a weight of {weight}.', {
          sum: formatRounded(tally.sum!, decimals),
          weight: tally.weight,
        })}
      </caption>
      <tbody>
        <tr>
          <th scope="row">
            {t('Average, from {min} to {max}', { min: formatNumber(min), max: formatNumber(max) })}
          </th>
          <td className="bar" aria-hidden>
            <meter value={(average - min) / (max - min)} />
          </td>
          <td>{formatRounded(average, decimals + SPARE_DECIMALS)}</td>
        </tr>
      </tbody>
    </table>
  )
}
