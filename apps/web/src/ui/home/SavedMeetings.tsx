import { type HostRecord, inviteLinkOf } from '@sotto/client'
import { LIMITS, type Settings } from '@sotto/protocol'
import { memo, type ReactNode, useState } from 'react'
import { APP_URL } from '../../state/app-url.ts'
import type { App } from '../../state/app.ts'
import {
  DialogActions,
  DialogButton,
  ErrorMessage,
  Field,
  InviteLinkField,
  readForm,
  useAttempt,
  useView,
} from '../common/index.ts'
import { Outlet } from '../feature.tsx'
import { ExportKeys, ImportKeys } from './KeyFileDialogs.tsx'

const FIRST_SHOWN = 5
const when = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' })

/** Meetings that can be hosted again. An invite link works for as long as this browser has its key. */
export function SavedMeetings({ app, settings }: { app: App; settings: Settings }): ReactNode {
  const records = useView(app.keys)
  const [problem, attempt] = useAttempt()
  const [all, setAll] = useState(false)
  return (
    <details className="advanced">
      <summary>Your meetings{records.length > 0 && ` (${records.length})`}</summary>
      <div className="card stack">
        <form
          className="stack"
          onSubmit={(event) => {
            attempt(() => app.keys.createAndStore(settings, readForm(event)('title')))
            event.currentTarget.reset()
          }}
        >
          <div className="row joined ends">
            <Field label="Title, for your own list" name="title" maxLength={LIMITS.nameLength} />
            <button>Make a link</button>
          </div>
          <p className="quiet">Send it today, and use it any day. Guests who come early wait for you.</p>
          <ErrorMessage>{problem}</ErrorMessage>
        </form>
        <ul className="stack saved-meetings">
          {records.slice(0, all ? undefined : FIRST_SHOWN).map((record) => (
            <SavedMeeting key={record.meetingKey} app={app} record={record} />
          ))}
        </ul>
        {!all && records.length > FIRST_SHOWN && <button onClick={() => setAll(true)}>Show all</button>}
        <hr />
        <p className="quiet">
          Only this browser has the keys to host these. Export them to keep a copy, or to host from elsewhere.
        </p>
        <div className="row filled">
          <ExportKeys keys={app.keys} />
          <ImportKeys keys={app.keys} />
        </div>
      </div>
    </details>
  )
}

interface SavedMeetingProps {
  app: App
  record: HostRecord
}

const SavedMeeting = memo(function SavedMeeting({ app, record }: SavedMeetingProps): ReactNode {
  const kind = record.settings.switchboard ? 'Switchboard' : 'Meeting'
  const title = record.title || (record.created ? `${kind} of ${when.format(record.created)}` : kind)
  return (
    <li className="field">
      <InviteLinkField label={<bdi>{title}</bdi>} link={inviteLinkOf(record, APP_URL)} />
      <div className="row">
        <button aria-label={`Start ${title}`} onClick={() => app.start(record)}>
          Start
        </button>
        <Outlet name="savedMeetingAction" with={{ record, title }} />
        <DialogButton face="Forget" label={`Forget ${title}`} className="danger" title="Forget this meeting?">
          <p>
            Its key is deleted from this browser. Unless you have exported it, nobody can host its link again.
          </p>
          <DialogActions cancel="Keep it" confirm="Forget it" onConfirm={() => app.keys.forget(record)} />
        </DialogButton>
      </div>
    </li>
  )
})
