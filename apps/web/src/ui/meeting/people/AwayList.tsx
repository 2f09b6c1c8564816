import { UserX } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { ErrorMessage } from '../../common/Field.tsx'
import { useAttempt } from '../../common/hooks.ts'
import { Name } from '../../common/Name.tsx'
import type { HostProps } from '../../common/props.ts'
import { StableList } from '../../common/StableList.tsx'
import { type Removal, RemoveDialog } from './RemoveDialog.tsx'

/** Those who were let in and are away. They can come back without knocking, unless they are removed. */
export function AwayList({ host, view: { absent, coHosts, isHost } }: HostProps): ReactNode {
  const [problem, attempt] = useAttempt()
  const [toRemove, setToRemove] = useState<Removal>()
  const items = absent.map(({ member, name = `Member ${member}` }): [number, ReactNode] => [
    member,
    <li key={member} className="person">
      <Name className="name who">{name}</Name>
      {(isHost || !coHosts.some((coHost) => coHost.member === member)) && (
        <button
          className="icon plain danger"
          aria-label={`Remove ${name}`}
          title="Remove"
          onClick={() => setToRemove({ member, name })}
        >
          <UserX />
        </button>
      )}
    </li>,
  ])
  return (
    <>
      {absent.length > 0 && (
        <section className="roster absent" aria-label="Away">
          <h2>
            Away <span className="count">{absent.length}</span>
          </h2>
          <p className="quiet">
            They can come back without knocking. The last to leave is first.
            {absent.some(({ name }) => !name) && ' Names are not stored, so some have only their number.'}
          </p>
          <ErrorMessage>{problem}</ErrorMessage>
          <StableList items={new Map(items)} />
        </section>
      )}
      {toRemove && (
        <RemoveDialog
          name={toRemove.name}
          remove={() => attempt(() => host.remove(toRemove.member))}
          onClose={() => setToRemove(undefined)}
        />
      )}
    </>
  )
}
