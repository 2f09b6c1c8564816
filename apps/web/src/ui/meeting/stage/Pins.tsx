import type { Host, MeetingView } from '@sotto/client'
import { t } from '@sotto/protocol'
import { Pin, PinOff } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  DialogButton,
  DialogForm,
  keepingFocus,
  LinkedText,
  type MeetingProps,
  Name,
  roomName,
  Select,
  TextArea,
  tx,
} from '../../common/index.ts'

const EVERYONE = -1

export function Pins({ participant: { host }, view }: MeetingProps): ReactNode {
  const { pins, details, chair, rooms } = view
  if (!host && pins.length === 0 && !details.agenda) return null
  const names = chair?.rooms.names ?? rooms
  return (
    <section className="card stack pins whole" aria-label={t('Pinned')} tabIndex={-1}>
      <div className="card-head">
        <h2>{t('Pinned')}</h2>
        {host && (
          <DialogButton icon={Pin} face={t('Pin a text')} className="plain" title={t('Pin a text')}>
            <PinForm host={host} view={view} />
          </DialogButton>
        )}
      </div>
      {pins.toReversed().map(({ id, text, room }) => (
        <article key={id}>
          <div className="row joined">
            <span className="tag">
              {room === undefined
                ? t('To everyone')
                : tx('To {name}', { name: <Name>{roomName(names, room)}</Name> })}
            </span>
            <span className="spacer" />
            {host && (
              <button className="plain" onClick={keepingFocus(() => host.unpin(id))}>
                <PinOff /> {t('Unpin')}
              </button>
            )}
          </div>
          <LinkedText text={text} />
        </article>
      ))}
      {details.agenda && (
        <article>
          <h3>{t('Agenda')}</h3>
          <LinkedText text={details.agenda} />
        </article>
      )}
      {pins.length === 0 && !details.agenda && (
        <p className="quiet">{t('Pin a motion or a note. Those who come later see it too.')}</p>
      )}
    </section>
  )
}

/** While rooms are open it proposes the host's own, since a text for everyone cannot be taken back. */
function PinForm({ host, view }: { host: Host; view: MeetingView }): ReactNode {
  const { names, open } = view.host!.rooms
  const [room, setRoom] = useState(open && view.me?.room ? view.me.room : EVERYONE)
  return (
    <DialogForm
      action={t('Pin it')}
      onSubmit={(read) => host.pin(read('text'), room === EVERYONE ? undefined : room)}
    >
      <TextArea label={t('Text')} name="text" rows={6} />
      {names.length > 0 && (
        <Select
          label={t('Show it to')}
          options={[EVERYONE, ...['', ...names].keys()]}
          value={room}
          show={(one) => (one === EVERYONE ? t('Everyone') : roomName(names, one))}
          onChange={setRoom}
        />
      )}
    </DialogForm>
  )
}
