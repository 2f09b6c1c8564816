import { describeRule } from '@sotto/client'
import { orUndefined, phrase, t } from '@sotto/protocol'
import { type ComponentProps, type ReactNode, useId } from 'react'
import { Field, formatNumber, Select, Switch } from '../../../ui/common/index.ts'
import { Fold } from './Fold.tsx'
import { allowsHands, type QuestionForm, ruleOf, stepTextOf } from './question-form.ts'

const KINDS = {
  motion: phrase('Yes, no or abstain'),
  choice: phrase('One of several'),
  election: phrase('An election'),
  number: phrase('A number, for an average'),
}
const MAJORITIES = {
  half: phrase('A simple majority'),
  'two-thirds': phrase('Two thirds'),
  'three-quarters': phrase('Three quarters'),
  other: phrase('Another fraction'),
}
const BASES = { cast: phrase('The votes cast'), present: phrase('Those present'), roll: phrase('The roll') }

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
  return { options: Object.keys(labels) as Key[], show: (key) => t(labels[key]) }
}

/** All that a draft has: the question, its rule, and whether it is a show of hands. */
export function QuestionFields(props: Props): ReactNode {
  const { form, onChange } = props
  const { kind } = form
  const id = useId()
  return (
    <>
      <Field label={t('Question')} {...bind(props, 'text')} />
      <Select
        label={t('Answer')}
        {...choicesOf(KINDS)}
        value={kind}
        onChange={(one) => onChange({ ...form, kind: one })}
      />
      {(kind === 'choice' || kind === 'election') && (
        <div className="field">
          <label htmlFor={id}>
            {kind === 'choice' ? t('Options, one on each line') : t('Candidates, one on each line')}
          </label>
          <textarea
            id={id}
            rows={4}
            value={form.options}
            onChange={({ target }) => onChange({ ...form, options: target.value })}
          />
        </div>
      )}
      {kind === 'election' && <Field label={t('Seats')} inputMode="numeric" {...bind(props, 'seats')} />}
      {kind === 'number' && (
        <div className="side-by-side">
          {/* A phone's number pad may have no minus sign. */}
          <Field label={t('Lowest')} inputMode="text" {...bind(props, 'min')} />
          <Field label={t('Highest')} inputMode="text" {...bind(props, 'max')} />
          <Field label={t('Step')} inputMode="decimal" {...bind(props, 'step')} value={stepTextOf(form)} />
        </div>
      )}
      {allowsHands(form) && (
        <Switch on={form.showOfHands} onChange={(showOfHands) => onChange({ ...form, showOfHands })}>
          {t('Show of hands: not secret')}
        </Switch>
      )}
      <Fold title={t('Rule and quorum.')} gist={summarize(form)}>
        {kind === 'motion' && <MajorityFields {...props} />}
        <Field label={t('Quorum')} inputMode="numeric" placeholder={t('None')} {...bind(props, 'quorum')} />
        <p className="quiet">
          {t(
            'Everyone whose ballot is counted is present, even with a blank one, and so is each proxy. In a weighted poll these numbers are weights.',
          )}
        </p>
      </Fold>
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
  return describeRule(question, rule, formatNumber) || t('There is no quorum to meet.')
}

function MajorityFields(props: Props): ReactNode {
  const { form, onChange } = props
  return (
    <>
      <div className="side-by-side">
        <Select
          label={t('Majority needed')}
          {...choicesOf(MAJORITIES)}
          value={form.majority}
          onChange={(majority) => onChange({ ...form, majority })}
        />
        <Select
          label={t('Counted out of')}
          {...choicesOf(BASES)}
          value={form.of}
          onChange={(of) => onChange({ ...form, of, abstentions: of !== 'cast' })}
        />
      </div>
      {form.majority === 'other' && (
        <div className="side-by-side">
          <Field label={t('At least')} inputMode="numeric" {...bind(props, 'part')} />
          <Field label={t('In every')} inputMode="numeric" {...bind(props, 'whole')} />
        </div>
      )}
      {form.of === 'roll' && (
        <Field
          label={t('Absent members')}
          inputMode="numeric"
          placeholder={t('None')}
          {...bind(props, 'absent')}
        />
      )}
      <Switch on={form.abstentions} onChange={(abstentions) => onChange({ ...form, abstentions })}>
        {t('Abstentions count')}
      </Switch>
    </>
  )
}
