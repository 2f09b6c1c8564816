import { describeRule } from '@sotto/client'
import { orUndefined } from '@sotto/protocol'
import { type ComponentProps, type ReactNode, useId } from 'react'
import { Field, formatNumber, Select, Switch } from '../../../ui/common/index.ts'
import { allowsHands, type QuestionForm, ruleOf, stepTextOf } from './question-form.ts'

const KINDS = {
  motion: 'Yes, no or abstain',
  choice: 'One of several',
  election: 'An election',
  number: 'A number, for an average',
}
const MAJORITIES = {
  half: 'A simple majority',
  'two-thirds': 'Two thirds',
  'three-quarters': 'Three quarters',
  other: 'Another fraction',
}
const BASES = { cast: 'The votes cast', present: 'Those present', roll: 'The roll' }

interface Props {
  form: QuestionForm
  onChange: (form: QuestionForm) => void
}

type TextField = 'text' | 'seats' | 'min' | 'max' | 'step' | 'part' | 'whole' | 'quorum' | 'absent'

const bind = ({ form, onChange }: Props, field: TextField): ComponentProps<'input'> => ({
  value: form[field],
  autoComplete: 'off',
  onChange: ({ target }) => onChange({ ...form, [field]: target.value }),
})

function choicesOf<Key extends string>(
  labels: Record<Key, string>,
): { options: Key[]; show: (key: Key) => string } {
  return { options: Object.keys(labels) as Key[], show: (key) => labels[key] }
}

/** All that a draft has: the question, its rule, and whether it is a show of hands. */
export function QuestionFields(props: Props): ReactNode {
  const { form, onChange } = props
  const { kind } = form
  const id = useId()
  return (
    <>
      <Field label="Question" {...bind(props, 'text')} />
      <Select
        label="Answer"
        {...choicesOf(KINDS)}
        value={kind}
        onChange={(one) => onChange({ ...form, kind: one })}
      />
      {(kind === 'choice' || kind === 'election') && (
        <div className="field">
          <label htmlFor={id}>{kind === 'choice' ? 'Options' : 'Candidates'}, one on each line</label>
          <textarea
            id={id}
            rows={4}
            value={form.options}
            onChange={({ target }) => onChange({ ...form, options: target.value })}
          />
        </div>
      )}
      {kind === 'election' && <Field label="Seats" inputMode="numeric" {...bind(props, 'seats')} />}
      {kind === 'number' && (
        <div className="side-by-side">
          {/* A phone's number pad may have no minus sign. */}
          <Field label="Lowest" inputMode="text" {...bind(props, 'min')} />
          <Field label="Highest" inputMode="text" {...bind(props, 'max')} />
          <Field label="Step" inputMode="decimal" {...bind(props, 'step')} value={stepTextOf(form)} />
        </div>
      )}
      {allowsHands(form) && (
        <Switch on={form.showOfHands} onChange={(showOfHands) => onChange({ ...form, showOfHands })}>
          Show of hands: not secret
        </Switch>
      )}
      <details>
        <summary>Rule and quorum. {summarize(form)}</summary>
        <div className="stack">
          {kind === 'motion' && <MajorityFields {...props} />}
          <Field label="Quorum" inputMode="numeric" placeholder="None" {...bind(props, 'quorum')} />
          <p className="quiet">
            Everyone whose ballot is counted is present, even with a blank one, and so is each proxy. In a
            weighted poll these numbers are weights.
          </p>
        </div>
      </details>
    </>
  )
}

function summarize(form: QuestionForm): string {
  const rule = orUndefined(() => ruleOf(form))
  if (!rule) return ''
  const question =
    form.kind === 'motion'
      ? ({ kind: 'motion', text: '' } as const)
      : { kind: 'choice' as const, text: '', options: [] }
  return describeRule(question, rule, formatNumber) || 'There is no quorum to meet.'
}

function MajorityFields(props: Props): ReactNode {
  const { form, onChange } = props
  return (
    <>
      <div className="side-by-side">
        <Select
          label="Majority needed"
          {...choicesOf(MAJORITIES)}
          value={form.majority}
          onChange={(majority) => onChange({ ...form, majority })}
        />
        <Select
          label="Counted out of"
          {...choicesOf(BASES)}
          value={form.of}
          onChange={(of) => onChange({ ...form, of, abstentions: of !== 'cast' })}
        />
      </div>
      {form.majority === 'other' && (
        <div className="side-by-side">
          <Field label="At least" inputMode="numeric" {...bind(props, 'part')} />
          <Field label="In every" inputMode="numeric" {...bind(props, 'whole')} />
        </div>
      )}
      {form.of === 'roll' && (
        <Field label="Absent members" inputMode="numeric" placeholder="None" {...bind(props, 'absent')} />
      )}
      <Switch on={form.abstentions} onChange={(abstentions) => onChange({ ...form, abstentions })}>
        Abstentions count
      </Switch>
    </>
  )
}
