import { t } from '@sotto/protocol'
import { type ReactNode, type SubmitEvent, useState } from 'react'
import { ErrorMessage, Field, readForm, TextArea, useAttempt } from '../common/index.ts'
import type { Plan } from './plan.ts'

/** As a `datetime-local` field has it. */
const localTime = (date: number): string =>
  new Date(date - 60_000 * new Date(date).getTimezoneOffset()).toISOString().slice(0, 16)

export function DetailsForm({ plan }: { plan: Plan }): ReactNode {
  const { title, startsAt, agenda } = plan.details
  const [problem, attempt] = useAttempt()
  const [saved, setSaved] = useState(false)

  function save(event: SubmitEvent<HTMLFormElement>): void {
    const read = readForm(event)
    const time = read('time') ? new Date(read('time')).getTime() : undefined
    attempt(() => {
      plan.setDetails({ title: read('title'), startsAt: time, agenda: read('agenda') })
      setSaved(true)
    })
  }

  return (
    <form className="stack" onSubmit={save} onChange={() => setSaved(false)}>
      <Field label={t('Title')} name="title" dir="auto" defaultValue={title} autoComplete="off" />
      <Field
        label={t('Date and time')}
        name="time"
        type="datetime-local"
        defaultValue={startsAt === undefined ? '' : localTime(startsAt)}
      />
      <TextArea label={t('Agenda')} name="agenda" rows={5} defaultValue={agenda} />
      <p className="quiet">
        {t(
          'The link carries the title and the time. Those whom you let in see the agenda. The server sees none of them.',
        )}
      </p>
      <div className="row">
        <button className="primary">{t('Save')}</button>
        <output className="quiet">{saved && t('Saved.')}</output>
      </div>
      <ErrorMessage>{problem}</ErrorMessage>
    </form>
  )
}
