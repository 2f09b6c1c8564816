import { type HostRecord, inviteLinkOf, meetingOf } from '@sotto/client'
import { type Settings, t } from '@sotto/protocol'
import { type ReactNode, useRef, useState } from 'react'
import { APP_URL } from '../../state/app-url.ts'
import type { App } from '../../state/app.ts'
import { hostJournalsOf } from '../../state/visit-memory.ts'
import {
  DialogActions,
  DialogButton,
  ErrorMessage,
  Field,
  formatDate,
  InviteLinkField,
  memoPerLanguage,
  Notice,
  readForm,
  useAttempt,
  useView,
} from '../common/index.ts'
import { Outlet } from '../feature.tsx'
import { MinutesButtons } from '../MinutesButtons.tsx'
import { PrepareButton } from '../plan/PrepareButton.tsx'
import { ExportKeys, ImportKeys } from './KeyFileDialogs.tsx'

const FIRST_SHOWN = 5
const DOUBLE_CLICK_MS = 1000

/** Meetings that can be hosted again. An invite link works for as long as this browser has its key. */
export function SavedMeetings({ app, settings }: { app: App; settings: Settings }): ReactNode {
  const records = useView(app.keys)
  const [problem, attempt] = useAttempt()
  const [all, setAll] = useState(false)
  const madeAt = useRef(-Infinity)
  return (
    <details className="advanced">
      <summary>
        {t('Your meetings')}
        {records.length > 0 && ` (${records.length})`}
      </summary>
      <div className="card stack">
        <form
          className="stack"
          onSubmit={(event) => {
            const title = readForm(event)('title')
            // The second half of a double click would make another, with no title.
            if (!title && event.timeStamp - madeAt.current < DOUBLE_CLICK_MS) return
            attempt(() => {
              app.keys.createAndStore(settings, title)
              madeAt.current = event.timeStamp
              event.currentTarget.reset()
            })
          }}
        >
          <div className="row joined ends">
            <Field label={t('Title')} name="title" dir="auto" autoComplete="off" />
            <button>{t('Make a link')}</button>
          </div>
          <p className="quiet">
            {t(
              'Send it today, and use it any day. Guests see the title, and those who come early wait for you.',
            )}
          </p>
          <ErrorMessage>{problem}</ErrorMessage>
        </form>
        <ul className="stack saved-meetings">
          {records.slice(0, all ? undefined : FIRST_SHOWN).map((record) => (
            <SavedMeeting key={record.meetingKey} app={app} record={record} />
          ))}
        </ul>
        {!all && records.length > FIRST_SHOWN && (
          <button onClick={() => setAll(true)}>{t('Show all')}</button>
        )}
        <hr />
        <p className="quiet">
          {t(
            'Only this browser has the keys to host these. Export them to keep a copy, or to host from elsewhere.',
          )}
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

function untitled({ settings: { switchboard }, created }: HostRecord): string {
  if (!created) return switchboard ? t('Switchboard') : t('Meeting')
  const date = formatDate(created)
  return switchboard ? t('Switchboard of {date}', { date }) : t('Meeting of {date}', { date })
}

const SavedMeeting = memoPerLanguage(function SavedMeeting({ app, record }: SavedMeetingProps): ReactNode {
  const meeting = meetingOf(record)
  const title = record.ledger.documents?.details?.title ?? (record.title || untitled(record))
  const journals = hostJournalsOf(meeting)
  return (
    <li className="field">
      <InviteLinkField label={<bdi>{title}</bdi>} link={inviteLinkOf(record, APP_URL)} />
      <div className="row">
        <button aria-label={t('Start {title}', { title })} onClick={() => app.start(record)}>
          {t('Start')}
        </button>
        <PrepareButton record={record} keys={app.keys} label={t('Prepare {title}', { title })} />
        {journals.length > 0 && (
          <DialogButton face={t('Minutes')} label={t('Minutes of {title}', { title })} title={t('Minutes')}>
            {journals.map((journal) => (
              <section key={journal.from} className="field" aria-label={formatDate(journal.from)}>
                <h3>{formatDate(journal.from)}</h3>
                <MinutesButtons journal={journal} meeting={meeting} />
              </section>
            ))}
            <DialogActions cancel={t('Close')} />
          </DialogButton>
        )}
        <Outlet name="savedMeetingAction" with={{ record, title }} />
        <DialogButton
          face={t('Forget')}
          label={t('Forget {title}', { title })}
          className="danger"
          title={t('Forget this meeting?')}
        >
          {record.ledger.people.length > 0 && (
            <Notice grave>
              {t(
                'This meeting was not ended, and may still be running. You could not get back in as its host.',
              )}
            </Notice>
          )}
          <p>
            {t(
              'Its key and its minutes are deleted from this browser. Unless you have exported the key, nobody can host its link again.',
            )}
          </p>
          <DialogActions
            cancel={t('Keep it')}
            confirm={t('Forget it')}
            onConfirm={() => app.keys.forget(record)}
          />
        </DialogButton>
      </div>
    </li>
  )
})
