import type { Host, MeetingView, PollView } from '@sotto/client'
import { orUndefined } from '@sotto/protocol'
import { type ReactNode, type SubmitEvent, useState } from 'react'
import { ErrorMessage, useAttempt } from '../../../ui/common/index.ts'
import { DraftList } from '../drafts/DraftList.tsx'
import { useDrafts } from '../drafts/use-drafts.ts'
import { ExposureWarning } from '../ExposureWarning.tsx'
import { draftOf, formOf, isShowOfHands } from './question-form.ts'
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

export function NewPollForm({ host, view, meeting, again, done }: Props): ReactNode {
  const drafts = useDrafts(meeting)
  const [form, setForm] = useState(() => formOf(again))
  const [edits, setEdits] = useState<RollEdits>({})
  const [problem, attempt] = useAttempt()
  const roll = rollFormOf(view.people, view.polls, edits)
  const secret = !isShowOfHands(form)
  const ballots = orUndefined(() => ballotsOf(roll))

  function submit(event: SubmitEvent): void {
    event.preventDefault()
    attempt(() => {
      host.startPoll({ ...draftOf(form), ...planOf(roll) })
      done()
    })
  }

  return (
    <form className="stack poll-form" aria-label="New poll" onSubmit={submit}>
      <QuestionFields form={form} onChange={setForm} />
      <RollFields form={roll} secret={secret} edits={edits} onChange={setEdits} />
      <RollSummary form={roll} secret={secret} />
      <div className="row">
        <button className="primary">Start the poll</button>
        <button type="button" onClick={() => attempt(() => drafts.save(draftOf(form)))}>
          Save as a draft
        </button>
        {view.polls.length > 0 && (
          <button type="button" onClick={done}>
            Back
          </button>
        )}
      </div>
      {/* These come and go, so they are below the controls that cause them. */}
      <ErrorMessage>{problem}</ErrorMessage>
      {secret && ballots?.every(({ weight }) => Number.isInteger(weight) && weight > 0) && (
        <ExposureWarning roll={ballots} />
      )}
      <DraftList drafts={drafts} action="Use" onPick={(draft) => setForm(formOf(draft))} attempt={attempt} />
    </form>
  )
}
