import { majorityOf, quorumOfTrustees } from '@sotto/client'
import { POLL_LIMITS } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { formatNumber, Select, Switch } from '../../../ui/common/index.ts'
import { AllNames } from '../AllNames.tsx'
import { ProxyFields } from './ProxyFields.tsx'
import type { RollEdits, RollForm } from './roll-form.ts'
import { RollTable } from './RollTable.tsx'

interface Props {
  form: RollForm
  secret: boolean
  edits: RollEdits
  onChange: (edits: RollEdits) => void
}

const count = (n: number, one: string, many: string): string => `${n} ${n === 1 ? one : many}`

export function RollFields({ form, secret, edits, onChange }: Props): ReactNode {
  const { roles, weighted, proxies, threshold } = form
  const tellers = roles.filter(({ teller }) => teller).length
  const thresholds = Array.from({ length: tellers + 1 }, (_, n) => n).slice(majorityOf(tellers))
  return (
    <details>
      <summary>
        {secret ? 'Roll, proxies and tellers' : 'Roll and proxies'}.{' '}
        {count(roles.filter(({ votes }) => votes).length, 'voter', 'voters')}
        {proxies.length > 0 && ` and ${count(proxies.length, 'proxy', 'proxies')}`}
        {weighted && ', with weights'}.
      </summary>
      <div className="stack">
        <Switch on={weighted} onChange={(on) => onChange({ ...edits, weighted: on })}>
          Weighted, by shares or by members represented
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
              label="Tellers needed to open the ballots"
              options={thresholds}
              value={threshold}
              show={formatNumber}
              onChange={(wanted) => onChange({ ...edits, threshold: wanted })}
            />
            <p className="quiet">
              The higher it is, the safer the votes, and the fewer tellers may leave. Choose tellers from
              different sides.
            </p>
          </div>
        )}
      </div>
    </details>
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
      {off.length > 0 && (
        <p>
          <strong>Not on the roll:</strong> <AllNames of={off} />.
        </p>
      )}
      {gone.length > 0 && (
        <p>
          <strong>On the last roll, but not here now:</strong> <AllNames of={gone} />.
        </p>
      )}
      {secret &&
        (casting.length < POLL_LIMITS.voters.least ? (
          <p>
            A secret ballot needs at least {POLL_LIMITS.voters.least} people who vote. With fewer, use a show
            of hands.
          </p>
        ) : tellers.length < least || tellers.length > most ? (
          <p>
            A secret ballot needs from {least} to {most} tellers, whose devices count it together.
          </p>
        ) : (
          <p className="quiet">
            The tellers are <AllNames of={tellers} />. Their devices count the ballots together, and nobody
            can read a vote unless {threshold} of them conspire.{' '}
            {staying === tellers.length ? `All ${staying}` : `At least ${staying}`} must stay until the result
            is in.
          </p>
        ))}
    </>
  )
}
