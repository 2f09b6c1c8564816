import type { Host, HostView } from '@sotto/client'
import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { MOST_SHOWN } from './PeopleSearch.tsx'

export function WaitingList({ host, view: { waiting } }: { host: Host; view: HostView }): ReactNode {
  const count = `${waiting.length} ${waiting.length === 1 ? 'person is' : 'people are'} waiting`
  return (
    <>
      {waiting.length > 0 && <title>{`(${waiting.length}) Sotto`}</title>}
      <output className="unseen">{waiting.length > 0 && count}</output>
      {waiting.length > 0 && (
        <section className="card waiting" aria-label="Waiting">
          <div className="card-head">
            <h2>At the door</h2>
            {waiting.length > 1 && <button onClick={() => host.admitAll()}>Let everyone in</button>}
          </div>
          <ul>
            {waiting.slice(0, MOST_SHOWN).map(({ ticket, name, bot }) => (
              <li key={ticket}>
                <bdi className="name">{name}</bdi>
                {bot && <span className="tag">bot</span>}
                <button className="primary" aria-label={`Admit ${name}`} onClick={() => host.admit(ticket)}>
                  Admit
                </button>
                <button
                  className="icon"
                  aria-label={`Deny ${name}`}
                  title="Deny"
                  onClick={() => host.deny(ticket)}
                >
                  <X />
                </button>
              </li>
            ))}
          </ul>
          {waiting.length > MOST_SHOWN && <p className="quiet">And {waiting.length - MOST_SHOWN} more.</p>}
        </section>
      )}
    </>
  )
}
