import { t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { ErrorMessage, type HostProps, Name, StableList, useAttempt } from '../../common/index.ts'
import { RemoveButton, useRemoveDialog } from './RemoveDialog.tsx'

/** People who were admitted and have left. They can come back without knocking, unless they are removed. */
export function AwayList({ host, view: { absent, coHosts, isHost } }: HostProps): ReactNode {
  const [problem, attempt] = useAttempt()
  const [removeDialog, askToRemove] = useRemoveDialog((member) => attempt(() => host.remove(member)))
  const items = absent.map(({ member, name = t('Member {member}', { member }) }): [number, ReactNode] => [
    member,
    <li key={member} className="person">
      <Name className="name who">{name}</Name>
      {(isHost || !coHosts.some((coHost) => coHost.member === member)) && (
        <RemoveButton name={name} onClick={() => askToRemove({ member, name })} />
      )}
    </li>,
  ])
  return (
    <>
      {absent.length > 0 && (
        <section className="roster absent" aria-label={t('Away')}>
          <h2>
            {t('Away')} <span className="count">{absent.length}</span>
          </h2>
          <p className="quiet">
            {t('They can come back without knocking. The last to leave is first.')}{' '}
            {absent.some(({ name }) => !name) &&
              t('Some have only their number, since this tab was reloaded.')}
          </p>
          <ErrorMessage>{problem}</ErrorMessage>
          <StableList items={new Map(items)} />
        </section>
      )}
      {removeDialog}
    </>
  )
}
