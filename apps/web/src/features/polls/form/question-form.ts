// A question and its rule as the form holds them, in text that may not be valid yet.
import { questionProblem, SIMPLE_MAJORITY, usualStep } from '@sotto/client'
import {
  orUndefined,
  type PollDraft,
  type Question,
  type Rule,
  sanitizeSingleLine,
  t,
  UserError,
} from '@sotto/protocol'
import { readNumber, writeNumber } from '../../../ui/common/numbers.ts'

const FRACTIONS = { half: [1, 2], 'two-thirds': [2, 3], 'three-quarters': [3, 4] } satisfies Record<
  string,
  Rule['fraction']
>
const USUAL_RANGE = { min: 0, max: 10, step: undefined }
const OTHER_FRACTION = [3, 5] as const

export interface QuestionForm {
  text: string
  kind: Exclude<Question['kind'], 'vector'>
  /** One on each line. */
  options: string
  seats: string
  min: string
  max: string
  /** Until one is typed, the step follows the range. */
  step: string | undefined
  showOfHands: boolean
  majority: keyof typeof FRACTIONS | 'other'
  part: string
  whole: string
  of: Rule['of']
  abstentions: boolean
  quorum: string
  absent: string
}

export function formOf(draft?: PollDraft): QuestionForm {
  const { question, rule = SIMPLE_MAJORITY, showOfHands = false } = draft ?? {}
  const { min, max, step } = question?.kind === 'number' ? question : USUAL_RANGE
  const named = Object.entries(FRACTIONS).find(([, fraction]) => fraction.join() === rule.fraction.join())
  const [part, whole] = named ? OTHER_FRACTION : rule.fraction
  return {
    text: question?.text ?? '',
    kind: question && question.kind !== 'vector' ? question.kind : 'motion',
    options: question && 'options' in question ? question.options.join('\n') : '',
    seats: writeNumber(question?.kind === 'election' ? question.seats : 1),
    min: writeNumber(min),
    max: writeNumber(max),
    step: step === undefined || step === usualStep(min, max) ? undefined : writeNumber(step),
    showOfHands,
    majority: (named?.[0] ?? 'other') as QuestionForm['majority'],
    part: writeNumber(part),
    whole: writeNumber(whole),
    of: rule.of,
    abstentions: rule.abstentions,
    quorum: rule.quorum > 0 ? writeNumber(rule.quorum) : '',
    absent: rule.absent > 0 ? writeNumber(rule.absent) : '',
  }
}

export const allowsHands = ({ kind }: QuestionForm): boolean => kind === 'motion' || kind === 'choice'

export const isShowOfHands = (form: QuestionForm): boolean => form.showOfHands && allowsHands(form)

const rangeOf = (form: QuestionForm): { min: number; max: number } => ({
  min: readNumber(t('The lowest number'), form.min),
  max: readNumber(t('The highest number'), form.max),
})

export function stepTextOf(form: QuestionForm): string {
  const range = orUndefined(() => rangeOf(form))
  return form.step ?? writeNumber(range && range.min < range.max ? usualStep(range.min, range.max) : 1)
}

function questionOf(form: QuestionForm): Question {
  const { kind } = form
  const text = sanitizeSingleLine(form.text)
  if (kind === 'motion') return { kind, text }
  if (kind === 'number')
    return { kind, text, ...rangeOf(form), step: readNumber(t('The step'), stepTextOf(form)) }
  const options = form.options.split('\n').map(sanitizeSingleLine).filter(Boolean)
  return kind === 'choice'
    ? { kind, text, options }
    : { kind, text, options, seats: readNumber(t('The number of seats'), form.seats) }
}

const readOptional = (field: string, text: string): number => (text.trim() ? readNumber(field, text) : 0)

/** Fields that the form does not show for this kind of question are ignored. */
export function ruleOf(form: QuestionForm): Rule {
  const { majority, of, abstentions } = form
  const quorum = readOptional(t('The quorum'), form.quorum)
  if (form.kind !== 'motion') return { ...SIMPLE_MAJORITY, quorum }
  const fraction: Rule['fraction'] =
    majority === 'other'
      ? [
          readNumber(t('The top of the fraction'), form.part),
          readNumber(t('The bottom of the fraction'), form.whole),
        ]
      : FRACTIONS[majority]
  const absent = of === 'roll' ? readOptional(t('The number of absent members'), form.absent) : 0
  return { fraction, of, abstentions, quorum, absent }
}

/** Throws a UserError that names the field, if the question cannot be put. */
export function draftOf(form: QuestionForm): PollDraft {
  const draft = { question: questionOf(form), rule: ruleOf(form), showOfHands: isShowOfHands(form) }
  const problem = questionProblem(draft.question, draft.rule, draft.showOfHands)
  if (problem) throw new UserError('invalid', problem)
  return draft
}
