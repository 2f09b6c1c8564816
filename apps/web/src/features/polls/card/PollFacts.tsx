import { describeRule, optionsOf, type PollView, quorumOfTrustees } from '@sotto/client'
import type { ReactNode } from 'react'
import { formatNumber, Name } from '../../../ui/common/index.ts'
import { AllNames } from '../AllNames.tsx'
import { dateOf, isWeighted } from '../poll-facts.ts'

/** The terms of a poll, and its roll with each counted ballot's fingerprint. */
export function PollFacts({ poll }: { poll: PollView }): ReactNode {
  const { question, rule, roll, trustees, threshold, showOfHands, tally } = poll
  const ruleText = describeRule(question, rule, formatNumber)
  const weighted = isWeighted(poll)
  return (
    <div className="stack">
      <dl className="facts">
        <dt>Held</dt>
        <dd>
          {dateOf(poll)}, by {showOfHands ? 'a show of hands, which is not secret' : 'secret ballot'}
        </dd>
        {ruleText && (
          <>
            <dt>Rule</dt>
            <dd>{ruleText}</dd>
          </>
        )}
        {!showOfHands && (
          <>
            <dt>Tellers</dt>
            <dd>
              <AllNames of={trustees} />. The count needs {quorumOfTrustees(trustees.length, threshold)} of
              them.
            </dd>
          </>
        )}
        <dt>Poll code</dt>
        <dd translate="no">{poll.code ?? '…'}</dd>
      </dl>
      <table className="roll facts" aria-label="Roll">
        <thead>
          <tr>
            <th>On the roll</th>
            {weighted && <th>Weight</th>}
            {tally && showOfHands && <th>Hand</th>}
            {tally && <th>Ballot’s fingerprint</th>}
          </tr>
        </thead>
        <tbody>
          {roll.map(({ name, heldBy, weight, hand, fingerprint }, index) => (
            <tr key={index}>
              <th scope="row">
                <Name>{name}</Name>
                {heldBy && (
                  <>
                    , by proxy: <Name>{heldBy}</Name>
                  </>
                )}
              </th>
              {weighted && <td>{formatNumber(weight)}</td>}
              {tally && showOfHands && (
                <td>
                  <bdi>{hand === undefined ? 'none' : optionsOf(question)![hand]}</bdi>
                </td>
              )}
              {tally && <td>{fingerprint ? <span translate="no">{fingerprint}</span> : 'left out'}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}
