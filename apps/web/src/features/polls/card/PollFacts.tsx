import { describeRule, optionsOf, type PollView, quorumOfTrustees } from '@sotto/client'
import { t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { formatNumber, Name, tx } from '../../../ui/common/index.ts'
import { AllNames } from '../AllNames.tsx'
import { dateOf, isWeighted } from '../poll-facts.ts'
import { Code } from './Code.tsx'

/** The terms of a poll, and its roll with each counted ballot's fingerprint. */
export function PollFacts({ poll }: { poll: PollView }): ReactNode {
  const { question, rule, roll, trustees, threshold, showOfHands, tally } = poll
  const ruleText = describeRule(question, rule, formatNumber)
  const date = dateOf(poll)
  const weighted = isWeighted(poll)
  return (
    <div className="stack">
      <dl className="facts">
        <dt>{t('Held')}</dt>
        <dd>
          {showOfHands
            ? t('{date}, by a show of hands, which is not secret', { date })
            : t('{date}, by secret ballot', { date })}
        </dd>
        {ruleText && (
          <>
            <dt>{t('Rule')}</dt>
            <dd>{ruleText}</dd>
          </>
        )}
        {!showOfHands && (
          <>
            <dt>{t('Tellers')}</dt>
            <dd>
              {tx('{names}. The count needs {needed} of them.', {
                names: <AllNames of={trustees} />,
                needed: quorumOfTrustees(trustees.length, threshold),
              })}
            </dd>
          </>
        )}
        <dt>{t('Poll code')}</dt>
        <dd>
          <Code>{poll.code ?? '…'}</Code>
        </dd>
      </dl>
      <table className="roll facts" aria-label={t('Roll')}>
        <thead>
          <tr>
            <th>{t('On the roll')}</th>
            {weighted && <th>{t('Weight')}</th>}
            {tally && showOfHands && <th>{t('Hand')}</th>}
            {tally && <th>{t('Ballot’s fingerprint')}</th>}
          </tr>
        </thead>
        <tbody>
          {roll.map(({ name, heldBy, weight, hand, fingerprint }, index) => (
            <tr key={index}>
              <th scope="row">
                {heldBy ? (
                  tx('{name}, by proxy: {holder}', {
                    name: <Name>{name}</Name>,
                    holder: <Name>{heldBy}</Name>,
                  })
                ) : (
                  <Name>{name}</Name>
                )}
              </th>
              {weighted && <td>{formatNumber(weight)}</td>}
              {tally && showOfHands && (
                <td>
                  <bdi>{hand === undefined ? t('none') : optionsOf(question)![hand]}</bdi>
                </td>
              )}
              {tally && <td>{fingerprint ? <Code>{fingerprint}</Code> : t('left out')}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}
