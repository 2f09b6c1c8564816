import { optionsOf, stepOf, type Vote } from '@sotto/client'
import { type Question, t } from '@sotto/protocol'
import { type ReactNode, useId, useState } from 'react'
import {
  ErrorMessage,
  Field,
  formatNumber,
  isolate,
  readNumber,
  useAttempt,
  writeNumber,
} from '../../../ui/common/index.ts'

interface Props {
  question: Question
  /** Says whose ballot it is, for someone who has several. */
  owner: string | undefined
  vote: Vote | undefined
  onVote: (vote: Vote | undefined) => void
}

/** One ballot. Every change takes effect at once, so there is nothing to submit. */
export function VoteInput({ question, owner, vote, onVote }: Props): ReactNode {
  const [problem, attempt] = useAttempt()
  const [typed, setTyped] = useState(typeof vote === 'number' ? writeNumber(vote) : '')
  const chosen = [vote ?? []].flat() as number[]
  const options = optionsOf(question)
  const summary = chosen.map((one) => (options ? isolate(options[one]!) : formatNumber(one))).join(', ')

  function type(text: string): void {
    setTyped(text)
    attempt(() => {
      try {
        onVote(text.trim() ? readNumber(t('Your vote'), text) : undefined)
      } catch (error) {
        // What was typed before must not be cast in its place.
        onVote(undefined)
        throw error
      }
    })
  }

  return (
    <div className="field">
      {question.kind === 'number' ? (
        <Field
          label={t('{ballot}, from {min} to {max}, in steps of {step}', {
            ballot: owner ?? t('Your number'),
            min: formatNumber(question.min),
            max: formatNumber(question.max),
            step: formatNumber(stepOf(question)),
          })}
          // A phone's number pad may have no minus sign.
          inputMode={question.min < 0 ? 'text' : 'decimal'}
          autoComplete="off"
          aria-invalid={problem !== undefined}
          value={typed}
          onChange={({ target }) => type(target.value)}
        />
      ) : (
        <Options
          question={question}
          owner={owner}
          chosen={chosen}
          onVote={(next) => attempt(() => onVote(next))}
        />
      )}
      <div className="row quiet">
        <span aria-live="polite">
          {summary ? t('Your vote is {vote}.', { vote: summary }) : t('You have not voted.')}
        </span>
        <button className="plain" disabled={!summary} onClick={() => type('')}>
          {t('Take my vote back')}
        </button>
      </div>
      <ErrorMessage>{problem}</ErrorMessage>
    </div>
  )
}

function Options({ question, owner, chosen, onVote }: Omit<Props, 'vote'> & { chosen: number[] }): ReactNode {
  const group = useId()
  const ballot = owner ?? t('Your vote')
  const seats = question.kind === 'election' ? question.seats : undefined

  function choose(option: number, on: boolean): void {
    if (!seats) return onVote(option)
    const next = on ? [...chosen, option].sort((a, b) => a - b) : chosen.filter((one) => one !== option)
    onVote(next.length > 0 ? next : undefined)
  }

  return (
    <fieldset className="options">
      <legend className={owner || seats ? undefined : 'unseen'}>
        {seats ? t('{ballot}: choose up to {seats}', { ballot, seats }) : ballot}
      </legend>
      {optionsOf(question)!.map((option, i) => (
        <label key={option}>
          <input
            type={seats ? 'checkbox' : 'radio'}
            name={group}
            checked={chosen.includes(i)}
            disabled={chosen.length === seats && !chosen.includes(i)}
            onChange={({ target }) => choose(i, target.checked)}
          />
          <bdi>{option}</bdi>
        </label>
      ))}
    </fieldset>
  )
}
