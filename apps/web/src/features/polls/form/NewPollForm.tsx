import type { Attendance, Host, MeetingView, PollView } from '@sotto/client'
import { orUndefined, t } from '@sotto/protocol'
import { type ReactNode, type SubmitEvent, useState } from 'react'
import { ErrorMessage, useAttempt, writeNumber } from '../../../ui/common/index.ts'
import { DraftList } from '../drafts/DraftList.tsx'
import { useDrafts } from '../drafts/use-drafts.ts'
import { ExposureWarning } from '../ExposureWarning.tsx'
import { draftOf, formOf, isShowOfHands, type QuestionForm } from './question-form.ts'
import { QuestionFields } from './QuestionFields.tsx'
import { ballotsOf, planOf, type RollEdits, rollFormOf } from './roll-form.ts'
import { RollFields, RollSummary } from './RollFields.tsx'

interface Props {
  host: Host
  view: MeetingView
  meeting: Uint8Array
  /** The poll whose question and rule are offered again. */
  again: PollView | undefined
  done: () => void
}

/** A quorum or a count of the absent that the form leaves empty is the roll's. */
function withRollNumbers(form: QuestionForm, attendance: Attendance | undefined): QuestionForm {
  if (!attendance) return form
  const { quorum = 0, total, present } = attendance
  return {
    ...form,
    quorum: form.quorum.trim() || writeNumber(quorum),
    absent: form.absent.trim() || writeNumber(total - present),
  }
}

export function NewPollForm({ host, view, meeting, again, done }: Props): ReactNode {
  const drafts = useDrafts(meeting)
  const [form, setForm] = useState(() => formOf(again))
  const [edits, setEdits] = useState<RollEdits>({})
  const [problem, attempt] = useAttempt()
  const attendance = view.host?.attendance
  const roll = rollFormOf(view.people, view.polls, edits, attendance)
  const secret = !isShowOfHands(form)
  const ballots = orUndefined(() => ballotsOf(roll))

  function submit(event: SubmitEvent): void {
    event.preventDefault()
    attempt(() => {
      host.startPoll({ ...draftOf(withRollNumbers(form, attendance)), ...planOf(roll) })
      done()
    })
  }

  return (
    <form className="stack poll-form" aria-label={t('New poll')} onSubmit={submit}>
      <QuestionFields form={form} onChange={setForm} />
      <RollFields form={roll} secret={secret} edits={edits} onChange={setEdits} />
      <div className="row">
        <button className="primary">{t('Start the poll')}</button>
        <button type="button" onClick={() => attempt(() => drafts.save(draftOf(form)))}>
          {t('Save as a draft')}
        </button>
        {view.polls.length > 0 && (
          <button type="button" onClick={done}>
            {t('Back')}
          </button>
        )}
      </div>
      {/* These come and go, so they are below the controls that cause them. */}
      <ErrorMessage>{problem}</ErrorMessage>
      <RollSummary form={roll} secret={secret} />
      {attendance?.quorum && !form.quorum.trim() && (
        <p className="quiet">{t('The quorum is {quorum}.', { quorum: attendance.quorum })}</p>
      )}
      {secret && ballots?.every(({ weight }) => Number.isInteger(weight) && weight > 0) && (
        <ExposureWarning roll={ballots} />
      )}
      <DraftList drafts={drafts} action="Use" onPick={(draft) => setForm(formOf(draft))} attempt={attempt} />
    </form>
  )
}
