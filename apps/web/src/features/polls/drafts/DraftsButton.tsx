import { meetingOf } from '@sotto/client'
import { type PollDraft, t } from '@sotto/protocol'
import { type ReactNode, type SubmitEvent, useState } from 'react'
import { DialogButton, ErrorMessage, useAttempt } from '../../../ui/common/index.ts'
import type { Outlets } from '../../../ui/feature.tsx'
import { draftOf, formOf } from '../form/question-form.ts'
import { QuestionFields } from '../form/QuestionFields.tsx'
import { DraftList } from './DraftList.tsx'
import { useDrafts } from './use-drafts.ts'

export function DraftsButton({ record, title }: Outlets['savedMeetingAction']): ReactNode {
  if (record.settings.switchboard) return null
  return (
    <DialogButton
      face={t('Draft polls')}
      label={t('Draft polls for {title}', { title })}
      title={t('Draft polls')}
    >
      <DraftEditor record={record} />
    </DialogButton>
  )
}

function DraftEditor({ record }: Pick<Outlets['savedMeetingAction'], 'record'>): ReactNode {
  const [meeting] = useState(() => meetingOf(record))
  const drafts = useDrafts(meeting)
  const [editing, setEditing] = useState<PollDraft>()
  const [form, setForm] = useState(() => formOf())
  const [problem, attempt] = useAttempt()

  function edit(draft?: PollDraft): void {
    setEditing(draft)
    setForm(formOf(draft))
  }

  function submit(event: SubmitEvent): void {
    event.preventDefault()
    attempt(() => {
      drafts.save(draftOf(form), editing)
      edit()
    })
  }

  return (
    <form className="stack poll-form" onSubmit={submit}>
      <p className="quiet">
        {t('They are kept with this meeting’s keys. You choose the roll and the tellers in the meeting.')}
      </p>
      <QuestionFields form={form} onChange={setForm} />
      <div className="row">
        <button className="primary">{editing ? t('Save the changes') : t('Save the draft')}</button>
        <button type="button" onClick={(event) => event.currentTarget.closest('dialog')?.close()}>
          {t('Close')}
        </button>
      </div>
      <ErrorMessage>{problem}</ErrorMessage>
      <DraftList drafts={drafts} action="Edit" onPick={edit} attempt={attempt} />
    </form>
  )
}
