import { phrase, t } from '@sotto/protocol'
import { type ReactNode, use } from 'react'
import { groupByRoom, type MeetingProps, Name } from '../../common/index.ts'
import { Features } from '../../feature.tsx'
import { ServerRecordView } from './ServerRecordView.tsx'

/** The rest of what the threat model says that an honest server learns. */
const ALSO_KNOWN = [
  phrase(
    'Each connection’s address and times, which site’s page made it, and which earlier connections were the same person’s.',
  ),
  phrase('Whether someone was let in at once, and why they were sent away, removal included.'),
  phrase('How well each link works, and when a tab’s sound has stopped altogether.'),
  phrase(
    'When co-hosts are appointed or revoked, and their public keys. When a new leader asks a member for what it missed.',
  ),
  phrase(
    'From the masks: that a mute or a move happened in a group of seats, when rooms are being planned, and when the leader speaks to all rooms.',
  ),
  phrase('When a seat is put in the audience, or invited to speak.'),
  phrase('Which connection sent a file, when, and its padded size. Not its name, or whom it is for.'),
  phrase('When the lead is handed to another seat.'),
]

export function ServerPanel({ participant, view }: MeetingProps): ReactNode {
  const record = participant.lastServerRecord
  const fromFeatures = use(Features).flatMap(({ serverLearns }) => serverLearns ?? [])
  return (
    <div className="stack">
      <p className="quiet">
        {t(
          'This is the server’s own record of the meeting, beside what members know. Try it: speak, mute someone or move them, and see what changes on each side.',
        )}
      </p>
      <div className="two-sides">
        <section className="stack" aria-label={t('The server sees')}>
          <h2>{t('The server sees')}</h2>
          {record ? (
            <ServerRecordView record={record} participant={participant} view={view} />
          ) : (
            <p className="quiet">{t('Asking the server…')}</p>
          )}
          <h3>{t('It also knows')}</h3>
          <ul className="facts also">
            {[...ALSO_KNOWN, ...fromFeatures].map((fact) => (
              <li key={fact}>{t(fact)}</li>
            ))}
          </ul>
        </section>
        <section className="stack" aria-label={t('Members see')}>
          <h2>{t('Members see')}</h2>
          {groupByRoom(view).map(({ room, name, people }) => (
            <div key={room}>
              <h3>
                <Name>{name}</Name>
              </h3>
              <ul className="facts">
                {people.map((person) => (
                  <li key={person.member} className="row joined">
                    <Name className="name">{person.name}</Name>
                    {person.speaking && <span className="tag">{t('speaking')}</span>}
                    {(person.muted || person.hostMuted) && <span className="tag">{t('muted')}</span>}
                    {person.hand && <span className="tag">{t('hand up')}</span>}
                  </li>
                ))}
              </ul>
            </div>
          ))}
        </section>
      </div>
      <p className="quiet">
        {t(
          'The server can guess from what it sees: with only two people, a new mute is likely the guest’s. A dishonest server could leave things out of this record, but it is sent no name and no secret key.',
        )}
      </p>
    </div>
  )
}
