import { type Host, majorityOf, type MeetingView, type PollView, USUAL_TRUSTEES } from '@sotto/client'
import { POLL_LIMITS, type Question } from '@sotto/protocol'
import { type ReactNode, type SubmitEvent, useId, useState } from 'react'
import { ErrorMessage, Field, readForm, Select, Switch, useAttempt } from '../../ui/common/index.ts'
import { ExposureWarning } from './ExposureWarning.tsx'
import { isWeighted } from './poll-export.ts'
import { type Role, RollTable } from './RollTable.tsx'

const LABELS = { motion: 'Yes, no or abstain', choice: 'One of several', number: 'A number, for an average' }
type Kind = keyof typeof LABELS
const KINDS = Object.keys(LABELS) as Kind[]
const DEFAULT_RANGE = { min: 0, max: 10 }

interface Props {
  host: Host
  view: MeetingView
  /** The previous poll. Its weights are offered again, and so is its question if it failed. */
  last: PollView | undefined
  done: () => void
}

export function NewPollForm({ host, view, last, done }: Props): ReactNode {
  const id = useId()
  const retried = last?.failure && last.question.kind !== 'vector' ? last.question : undefined
  const range = retried?.kind === 'number' ? retried : DEFAULT_RANGE
  const [kind, setKind] = useState<Kind>(retried?.kind ?? 'motion')
  const [weighted, setWeighted] = useState(last !== undefined && isWeighted(last))
  const [changes, setChanges] = useState(new Map<number, Partial<Role>>())
  const [wantedThreshold, setThreshold] = useState<string>()
  const [problem, attempt] = useAttempt()

  const defaultTrustees = view.people.filter(({ bot }) => !bot).slice(0, USUAL_TRUSTEES)
  const lastWeights = new Map(last?.roll.map(({ member, weight }) => [member, weight]))
  const roles = view.people.map((person): Role => ({
    member: person.member,
    name: person.name,
    votes: !person.bot,
    trustee: defaultTrustees.includes(person),
    weight: String(lastWeights.get(person.member) ?? 1),
    ...changes.get(person.member),
  }))
  const roll = roles
    .filter(({ votes }) => votes)
    .map((role) => ({ ...role, weight: weighted ? Number(role.weight) : 1 }))
  const trustees = roles.filter(({ trustee }) => trustee).map(({ member }) => member)
  const threshold = wantedThreshold ?? String(majorityOf(trustees.length))

  function submit(event: SubmitEvent<HTMLFormElement>): void {
    const question = questionIn(kind, readForm(event))
    const weights = new Map(roll.map(({ member, weight }) => [member, weight]))
    const voters = [...weights.keys()]
    attempt(() => {
      host.startPoll({ question, voters, weights, trustees, threshold: Number(threshold) })
      done()
    })
  }

  return (
    <form className="stack" aria-label="New poll" onSubmit={submit}>
      <Field
        label="Question"
        name="text"
        maxLength={POLL_LIMITS.questionLength}
        defaultValue={retried?.text}
        required
      />
      <Select label="Answer" options={KINDS} value={kind} show={(one) => LABELS[one]} onChange={setKind} />
      {kind === 'choice' && (
        <div className="field">
          <label htmlFor={id}>Options, one on each line</label>
          <textarea
            id={id}
            name="options"
            rows={4}
            defaultValue={retried?.kind === 'choice' ? retried.options.join('\n') : ''}
            required
          />
        </div>
      )}
      {kind === 'number' && (
        <div className="choices">
          <Field label="Lowest" name="min" type="number" step="any" defaultValue={range.min} required />
          <Field label="Highest" name="max" type="number" step="any" defaultValue={range.max} required />
        </div>
      )}
      <Switch on={weighted} onChange={setWeighted}>
        Weighted, by shares or by members represented
      </Switch>
      <RollTable
        roles={roles}
        weighted={weighted}
        change={(member, change) =>
          setChanges(new Map(changes).set(member, { ...changes.get(member), ...change }))
        }
      />
      {roll.every(({ weight }) => Number.isInteger(weight) && weight > 0) && <ExposureWarning roll={roll} />}
      <Field
        label={`Trustees needed to open the result, of ${trustees.length}`}
        type="number"
        value={threshold}
        onChange={(event) => setThreshold(event.target.value)}
        required
      />
      <p className="quiet">
        Fewer than that cannot decrypt a ballot. The higher it is, the safer the votes, and the fewer trustees
        may leave. Choose people from different sides, who will keep their tabs open.
      </p>
      <ErrorMessage>{problem}</ErrorMessage>
      <div className="row">
        <button className="primary">Start the poll</button>
        {last && (
          <button type="button" onClick={done}>
            Back
          </button>
        )}
      </div>
    </form>
  )
}

function questionIn(kind: Kind, field: (name: string) => string): Question {
  const text = field('text')
  if (kind === 'motion') return { kind, text }
  if (kind === 'number') return { kind, text, min: Number(field('min')), max: Number(field('max')) }
  const options = field('options').split('\n')
  return { kind, text, options: options.filter((option) => option.trim()) }
}
