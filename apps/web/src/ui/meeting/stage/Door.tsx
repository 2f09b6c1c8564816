import type { Chair, ChairView, Host, WaitingPerson } from '@sotto/client'
import { foldName, t } from '@sotto/protocol'
import { BadgeCheck, ChevronDown, MessageSquareText, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  type Attempt,
  Dialog,
  DialogActions,
  DialogButton,
  DialogForm,
  ErrorMessage,
  Field,
  formatNumber,
  keepingFocus,
  type MeetingProps,
  Name,
  roomName,
  StableList,
  tx,
  useAttempt,
} from '../../common/index.ts'
import { isFoundBy, MAX_SHOWN } from '../people/shortlist.ts'

const ROWS_IN_VIEW = 3

/** It is shown even when empty, and keeps its size, so that a knock moves nothing. */
export function Door({ participant, view: meeting }: MeetingProps): ReactNode {
  const [{ host }, chair, view] = [participant, participant.chair!, meeting.chair!]
  const { waiting, waitingCount, placesLeft, rooms } = view
  const [query, setQuery] = useState('')
  const [showsAll, setShowsAll] = useState(false)
  if (showsAll && waitingCount === 0) setShowsAll(false)
  const [choosingFor, chooseRoom] = useState<WaitingPerson>()
  const [problem, attempt] = useAttempt()
  const found = waiting.filter(({ name, invitedAs = '' }) => isFoundBy(query, `${name}\n${invitedAs}`))
  const everyone = waiting.length > 0 ? [...meeting.people, ...waiting] : []
  const byName = Map.groupBy(everyone, ({ name }) => foldName(name))
  const items = found
    .slice(0, MAX_SHOWN)
    .map((person): [number, ReactNode] => [
      person.ticket,
      <WaitingRow
        key={person.ticket}
        {...{ chair, view, person, attempt, chooseRoom }}
        hasNamesake={byName.get(foldName(person.name))!.length > 1}
      />,
    ])
  const more = waitingCount - waiting.length + found.length - items.length
  return (
    <section
      className={`card list-card door ${waitingCount > 0 ? 'busy' : ''} ${showsAll ? 'whole' : ''}`}
      aria-label={t('Waiting')}
      tabIndex={-1}
    >
      <div className="card-head">
        <h2>
          {t('At the door')} {waitingCount > 0 && <span className="badge">{formatNumber(waitingCount)}</span>}
        </h2>
        <span className="spacer" />
        {(showsAll || waitingCount > ROWS_IN_VIEW) && (
          <button className="plain" onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? t('Show fewer') : t('Show all')}
          </button>
        )}
        {host && <DoorMessageButton host={host} message={view.doorMessage} />}
      </div>
      <div className="row joined small">
        <input
          type="search"
          aria-label={t('Find someone who waits')}
          placeholder={t('Find a name')}
          value={query}
          onChange={({ target }) => setQuery(target.value)}
        />
        <button
          disabled={waiting.length === 0 || placesLeft === 0 || query !== ''}
          onClick={keepingFocus(() => attempt(() => chair.admitAll()))}
        >
          {t('Let everyone in')}
        </button>
      </div>
      <div className="list">
        <StableList items={new Map(items)} />
        {found.length === 0 && (
          <p className="quiet nobody">
            {waiting.length > 0 ? t('Nobody here has that name.') : t('Nobody is waiting.')}
          </p>
        )}
        {more > 0 && <p className="quiet">{t('And {count} more.', { count: more })}</p>}
      </div>
      {placesLeft !== undefined && <output className="quiet">{placesText(placesLeft)}</output>}
      <ErrorMessage>{problem}</ErrorMessage>
      {choosingFor && (
        <Dialog
          title={tx('Admit {name} to which room?', { name: <Name>{choosingFor.name}</Name> })}
          onClose={() => chooseRoom(undefined)}
        >
          <form method="dialog" className="field">
            {['', ...rooms.names].map((_, room) => (
              <button key={room} onClick={() => attempt(() => chair.admit(choosingFor.ticket, room))}>
                <Name>{roomName(rooms.names, room)}</Name>
              </button>
            ))}
          </form>
          <DialogActions cancel={t('Cancel')} />
        </Dialog>
      )}
    </section>
  )
}

function placesText(count: number): string {
  if (count === 0) return t('There is no place left. People wait here until there is one.')
  return t('{count, plural, one {# place is} other {# places are}} left.', { count })
}

function DoorMessageButton({ host, message }: { host: Host; message: string | undefined }): ReactNode {
  const face = message ? t('Change the note') : t('Leave a note')
  return (
    <DialogButton
      icon={MessageSquareText}
      face={face}
      className="plain"
      title={t('A note for those who wait')}
    >
      <DialogForm action={t('Show it')} onSubmit={(read) => host.setDoorMessage(read('message'))}>
        <Field label={t('Note')} name="message" dir="auto" defaultValue={message} autoComplete="off" />
        <p className="quiet">{t('Anyone who has the link can read it. Leave it empty to take it down.')}</p>
      </DialogForm>
    </DialogButton>
  )
}

interface RowProps {
  chair: Chair
  view: ChairView
  person: WaitingPerson
  hasNamesake: boolean
  attempt: Attempt
  chooseRoom: (person: WaitingPerson) => void
}

function WaitingRow({ chair, view, person, hasNamesake, attempt, chooseRoom }: RowProps): ReactNode {
  const { rooms, placesLeft, attendance } = view
  const { ticket, bot, renamed, formerName, invitedAs, linkUsed } = person
  const name = hasNamesake ? `${person.name} #${ticket % 1000}` : person.name
  const room = rooms.open ? roomName(rooms.names, person.room) : undefined
  const closedRoom =
    !rooms.open && invitedAs && attendance?.entries.find((one) => one.name === invitedAs)?.room
  return (
    <li>
      <span className="knocker">
        <Name className="name">{name}</Name>
        {invitedAs && (
          <span className={linkUsed ? 'problem' : 'invited'}>
            {linkUsed ? (
              tx('has the link of {name}, as does someone else', { name: <Name>{invitedAs}</Name> })
            ) : (
              <>
                <BadgeCheck /> {tx('link of {name}', { name: <Name>{invitedAs}</Name> })}
              </>
            )}
          </span>
        )}
        {closedRoom && (
          <span className="quiet">{tx('{room} is not open', { room: <Name>{closedRoom}</Name> })}</span>
        )}
        {hasNamesake && <span className="problem">{t('same name as someone else')}</span>}
        {renamed && (
          <span className="problem">
            {formerName
              ? tx('was here as {name}', { name: <Name>{formerName}</Name> })
              : t('was here under another name')}
          </span>
        )}
      </span>
      {bot && <span className="tag">{t('bot')}</span>}
      <button
        className="primary admit"
        disabled={placesLeft === 0}
        onClick={keepingFocus(
          () => attempt(() => chair.admit(ticket, rooms.open && !renamed ? person.room : undefined)),
          '.admit',
        )}
      >
        {t('Admit')} <Name className="unseen">{name}</Name>{' '}
        {room && <small>{tx('to {room}', { room: <Name>{room}</Name> })}</small>}
      </button>
      {room && (
        <button
          className="icon"
          aria-label={t('Choose a room for {name}', { name })}
          title={t('Choose a room')}
          onClick={() => chooseRoom(person)}
        >
          <ChevronDown />
        </button>
      )}
      <button
        className="icon"
        aria-label={t('Deny {name}', { name })}
        title={t('Deny')}
        onClick={keepingFocus(() => attempt(() => chair.deny(ticket)))}
      >
        <X />
      </button>
    </li>
  )
}
