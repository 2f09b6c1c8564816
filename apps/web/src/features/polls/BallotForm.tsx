import { optionsOf, type Participant, type PollView } from '@sotto/client'
import type { Question } from '@sotto/protocol'
import { type ReactNode, useId } from 'react'
import { ErrorMessage, Field, readForm, useAttempt } from '../../ui/common/index.ts'

interface Props {
  participant: Participant
  question: Question
  mine: NonNullable<PollView['mine']>
}

export function BallotForm({ participant, question, mine: { vote, weight } }: Props): ReactNode {
  const group = useId()
  const [problem, attempt] = useAttempt()
  const options = optionsOf(question)
  if (question.kind === 'vector') return <p>This poll is for scripts. Your ballot is blank.</p>
  const chosen = typeof vote === 'number' ? (options?.[vote] ?? String(vote)) : undefined
  return (
    <div className="field">
      {question.kind === 'number' ? (
        <form
          className="row joined ends"
          onSubmit={(event) => {
            const number = Number(readForm(event)('number'))
            attempt(() => participant.vote(number))
          }}
        >
          <Field
            label={`Your number, from ${question.min} to ${question.max}`}
            name="number"
            type="number"
            step="any"
            min={question.min}
            max={question.max}
            defaultValue={chosen}
            required
          />
          <button className="primary">Vote</button>
        </form>
      ) : (
        <fieldset className="options">
          <legend className="unseen">Your vote</legend>
          {options!.map((option, i) => (
            <label key={option}>
              <input
                type="radio"
                name={group}
                checked={vote === i}
                onChange={() => attempt(() => participant.vote(i))}
              />
              <bdi>{option}</bdi>
            </label>
          ))}
        </fieldset>
      )}
      <ErrorMessage>{problem}</ErrorMessage>
      <p className="quiet" aria-live="polite">
        {chosen === undefined ? (
          'You have not voted. '
        ) : (
          <>
            Your vote is <bdi>{chosen}</bdi>.{' '}
          </>
        )}
        {weight !== 1 && `Your weight is ${weight.toLocaleString('en')}. `}
        Your ballot leaves this tab when the host closes the poll, so stay here, and do not reload.{' '}
        {chosen !== undefined && (
          <button className="plain" onClick={() => attempt(() => participant.vote(undefined))}>
            Take my vote back
          </button>
        )}
      </p>
    </div>
  )
}
