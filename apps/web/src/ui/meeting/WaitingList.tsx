import type { Host, HostView } from '@sotto/client'
import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Name } from '../Name.tsx'
import { SteadyList } from '../SteadyList.tsx'
import { MOST_SHOWN } from './PeopleSearch.tsx'

interface Props {
  host: Host
  view: HostView
  /** The open rooms. */
  rooms: readonly string[]
}

export function WaitingList({ host, view: { waiting } }: Props): ReactNode {
  const count = `${waiting.length} ${waiting.length === 1 ? 'person is' : 'people are'} waiting`
  const rows = waiting.slice(0, MOST_SHOWN).map(({ ticket, name, bot }): [number, ReactNode] => [
    ticket,
    <li key={ticket}>
      <Name className="name">{name}</Name>
      {bot && <span className="tag">bot</span>}
      <button className="primary" aria-label={`Admit ${name}`} onClick={() => host.admit(ticket)}>
        Admit
      </button>
      <button className="icon" aria-label={`Deny ${name}`} title="Deny" onClick={() => host.deny(ticket)}>
        <X />
      </button>
    </li>,
  ])
  return (
    <>
      {waiting.length > 0 && <title>{`(${waiting.length}) Sotto`}</title>}
      <output className="unseen">{waiting.length > 0 && count}</output>
      {/* It is there when empty too, so that a knock moves nothing. */}
      <section className={waiting.length > 0 ? 'card waiting' : 'card waiting empty'} aria-label="Waiting">
        <div className="card-head">
          <h2>At the door</h2>
          {waiting.length > 1 && <button onClick={() => host.admitAll()}>Let everyone in</button>}
        </div>
        <SteadyList rows={new Map(rows)} />
        {waiting.length === 0 && <p className="quiet nobody">Nobody is waiting.</p>}
        {waiting.length > MOST_SHOWN && <p className="quiet">And {waiting.length - MOST_SHOWN} more.</p>}
      </section>
    </>
  )
}
