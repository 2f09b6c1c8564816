import { majorityOf, quorumOfTrustees } from '@sotto/client'
import { POLL_LIMITS, t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { formatNumber, Select, Switch, tx } from '../../../ui/common/index.ts'
import { AllNames } from '../AllNames.tsx'
import { Fold } from './Fold.tsx'
import { ProxyFields } from './ProxyFields.tsx'
import type { RollEdits, RollForm } from './roll-form.ts'
import { RollTable } from './RollTable.tsx'

interface Props {
  form: RollForm
  secret: boolean
  edits: RollEdits
  onChange: (edits: RollEdits) => void
}

function describeRoll({ roles, proxies, weighted }: RollForm): string {
  const counts = { voters: roles.filter(({ votes }) => votes).length, proxies: proxies.length }
  if (proxies.length === 0)
    return weighted
      ? t('{voters, plural, one {# voter} other {# voters}}, with weights.', counts)
      : t('{voters, plural, one {# voter} other {# voters}}.', counts)
  return weighted
    ? t(
        '{voters, plural, one {# voter} other {# voters}} and {proxies, plural, one {# proxy} other {# proxies}}, with weights.',
        counts,
      )
    : t(
        '{voters, plural, one {# voter} other {# voters}} and {proxies, plural, one {# proxy} other {# proxies}}.',
        counts,
      )
}

export function RollFields({ form, secret, edits, onChange }: Props): ReactNode {
  const { roles, weighted, threshold } = form
  const tellers = roles.filter(({ teller }) => teller).length
  const thresholds = Array.from({ length: tellers + 1 }, (_, n) => n).slice(majorityOf(tellers))
  return (
    <Fold title={secret ? t('Roll, proxies and tellers.') : t('Roll and proxies.')} gist={describeRoll(form)}>
      <Switch on={weighted} onChange={(on) => onChange({ ...edits, weighted: on })}>
        {t('Weighted, by shares or by members represented')}
      </Switch>
      <RollTable
        roles={roles}
        weighted={weighted}
        withTellers={secret}
        change={(member, change) =>
          onChange({
            ...edits,
            roles: new Map(edits.roles).set(member, { ...edits.roles?.get(member), ...change }),
          })
        }
      />
      <ProxyFields form={form} onChange={(rows) => onChange({ ...edits, proxies: rows })} />
      {secret && tellers >= POLL_LIMITS.trustees.least && (
        <div className="field">
          <Select
            label={t('Tellers needed to open the ballots')}
            options={thresholds}
            value={threshold}
            show={formatNumber}
            onChange={(wanted) => onChange({ ...edits, threshold: wanted })}
          />
          <p className="quiet">
            {t(
              'The higher it is, the safer the votes, and the fewer tellers may leave. Choose tellers from different sides.',
            )}
          </p>
        </div>
      )}
    </Fold>
  )
}

/** What the host should know even with the roll folded away. */
export function RollSummary({ form, secret }: Pick<Props, 'form' | 'secret'>): ReactNode {
  const { roles, proxies, threshold, gone } = form
  const tellers = roles.filter(({ teller }) => teller)
  const off = roles.filter(({ votes, bot }) => !votes && !bot)
  const casting = roles.filter(
    ({ member, votes }) => votes || proxies.some(({ holder }) => holder === member),
  )
  const staying = quorumOfTrustees(tellers.length, threshold)
  const { least, most } = POLL_LIMITS.trustees
  return (
    <>
      {off.length > 0 && <p>{tx('<b>Not on the roll:</b> {names}.', { names: <AllNames of={off} /> })}</p>}
      {gone.length > 0 && (
        <p>{tx('<b>On the last roll, but not here now:</b> {names}.', { names: <AllNames of={gone} /> })}</p>
      )}
      {secret &&
        (casting.length < POLL_LIMITS.voters.least ? (
          <p>
            {t('A secret ballot needs at least {least} people who vote. With fewer, use a show of hands.', {
              least: POLL_LIMITS.voters.least,
            })}
          </p>
        ) : tellers.length < least || tellers.length > most ? (
          <p>
            {t('A secret ballot needs from {least} to {most} tellers, whose devices count it together.', {
              least,
              most,
            })}
          </p>
        ) : (
          <p className="quiet">
            {tx(
              'The tellers are {names}. Their devices count the ballots together, and nobody can read a vote unless {threshold} of them conspire.',
              { names: <AllNames of={tellers} />, threshold },
            )}{' '}
            {staying === tellers.length
              ? t('All {count} must stay until the result is in.', { count: staying })
              : t('At least {count} must stay until the result is in.', { count: staying })}
          </p>
        ))}
    </>
  )
}
