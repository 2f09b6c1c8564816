import type { WaitingPerson } from '@sotto/client'
import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { type HostProps, Name, roomName, StableList } from '../../common/index.ts'
import { MAX_SHOWN } from './shortlist.ts'

export function WaitingList({ host, view }: HostProps): ReactNode {
  const { waiting, placesLeft } = view
  const count = `${waiting.length} ${waiting.length === 1 ? 'person is' : 'people are'} waiting`
  const items = waiting
    .slice(0, MAX_SHOWN)
    .map((person): [number, ReactNode] => [
      person.ticket,
      <WaitingRow key={person.ticket} host={host} view={view} person={person} />,
    ])
  return (
    <>
      {waiting.length > 0 && <title>{`(${waiting.length}) Sotto`}</title>}
      <output className="unseen">{waiting.length > 0 && count}</output>
      {/* It is shown even when empty, so that a knock does not shift the layout. */}
      <section className={waiting.length > 0 ? 'card waiting' : 'card waiting empty'} aria-label="Waiting">
        <div className="card-head">
          <h2>At the door</h2>
          {waiting.length > 1 && (
            <button disabled={placesLeft === 0} onClick={() => host.admitAll()}>
              Let everyone in
            </button>
          )}
        </div>
        {placesLeft !== undefined && <output className="quiet">{placesText(placesLeft)}</output>}
        <StableList items={new Map(items)} />
        {waiting.length === 0 && <p className="quiet nobody">Nobody is waiting.</p>}
        {waiting.length > MAX_SHOWN && <p className="quiet">And {waiting.length - MAX_SHOWN} more.</p>}
      </section>
    </>
  )
}

function placesText(places: number): string {
  if (places === 0) return 'There is no place left. People wait here until there is one.'
  return places === 1 ? '1 place is left.' : `${places} places are left.`
}

function WaitingRow({
  host,
  view: { rooms, placesLeft },
  person,
}: HostProps & { person: WaitingPerson }): ReactNode {
  const { ticket, name, bot, renamed, formerName } = person
  const room = rooms.open ? roomName(rooms.names, person.room) : undefined
  return (
    <li>
      <span className="knocker">
        <Name className="name">{name}</Name>
        {renamed && (
          <span className="problem">
            was here{' '}
            {formerName ? (
              <>
                as <Name>{formerName}</Name>
              </>
            ) : (
              'under another name'
            )}
          </span>
        )}
      </span>
      {bot && <span className="tag">bot</span>}
      <button
        className="primary admit"
        disabled={placesLeft === 0}
        aria-label={room ? undefined : `Admit ${name}`}
        onClick={() => host.admit(ticket)}
      >
        Admit
        {room && (
          <>
            {' '}
            <Name className="unseen">{name}</Name>{' '}
            <small>
              to <Name>{room}</Name>
            </small>
          </>
        )}
      </button>
      <button className="icon" aria-label={`Deny ${name}`} title="Deny" onClick={() => host.deny(ticket)}>
        <X />
      </button>
    </li>
  )
}
