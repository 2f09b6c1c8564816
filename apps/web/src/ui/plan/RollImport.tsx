import { checkRollSize, readRoll, type RollProblem } from '@sotto/client'
import { t } from '@sotto/protocol'
import { type ReactNode, useState } from 'react'
import { readText } from '../../state/files.ts'
import {
  ErrorMessage,
  Field,
  Name,
  readForm,
  readNumber,
  TextArea,
  tx,
  useAttempt,
  writeNumber,
} from '../common/index.ts'
import { PersonalLinks } from './PersonalLinks.tsx'
import type { Plan } from './plan.ts'

export function RollImport({ plan }: { plan: Plan }): ReactNode {
  const { rows, quorum } = plan
  const [problem, attempt, setProblem] = useAttempt()
  const [badRows, setBadRows] = useState<RollProblem[]>([])

  function take(text: string): void {
    const read = readRoll(text)
    const total = read.rows.reduce((sum, { weight = 1 }) => sum + weight, 0)
    setBadRows(read.problems)
    if (read.rows.length > 0) plan.setRoll(read.rows, quorum && quorum <= total ? quorum : undefined)
  }

  async function takeFile(input: HTMLInputElement): Promise<void> {
    const [file] = input.files ?? []
    if (!file) return
    try {
      checkRollSize(file.size)
      const text = await readText(file)
      attempt(() => take(text))
    } catch (error) {
      setProblem((error as Error).message)
    }
    // The same file can then be chosen again, once it has been corrected.
    input.value = ''
  }

  return (
    <div className="stack">
      <p className="quiet">
        {t(
          'A roll has the columns name, weight, proxy and room. Only the name is needed. Under proxy, name who represents that person.',
        )}
      </p>
      <Field
        label={t('Import a roll (CSV)')}
        type="file"
        accept=".csv,.tsv,.txt,text/csv"
        onChange={({ target }) => void takeFile(target)}
      />
      <details>
        <summary>{t('Or paste rows from a spreadsheet')}</summary>
        <form className="stack" onSubmit={(event) => attempt(() => take(readForm(event)('rows')))}>
          <TextArea label={t('Rows')} name="rows" rows={4} />
          <div className="row">
            <button>{t('Import these rows')}</button>
          </div>
        </form>
      </details>
      <ErrorMessage>{problem}</ErrorMessage>
      <BadRows problems={badRows} />
      {rows.length > 0 && (
        <>
          <QuorumForm key={rows.length} plan={plan} />
          <PersonalLinks plan={plan} />
        </>
      )}
    </div>
  )
}

function BadRows({ problems }: { problems: RollProblem[] }): ReactNode {
  if (problems.length === 0) return null
  return (
    <div className="field problem" role="alert">
      <p>{t('{count, plural, one {# row was} other {# rows were}} left out:', { count: problems.length })}</p>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, so a keyboard must reach it. */}
      <ul className="scrolls" tabIndex={0}>
        {problems.map(({ row, name, message }) => (
          <li key={row}>
            {name
              ? tx('Row {row}, {name}: {problem}', { row, name: <Name>{name}</Name>, problem: message })
              : t('Row {row}: {problem}', { row, problem: message })}
          </li>
        ))}
      </ul>
    </div>
  )
}

function QuorumForm({ plan }: { plan: Plan }): ReactNode {
  const { rows, quorum } = plan
  const [problem, attempt] = useAttempt()
  const total = rows.reduce((sum, { weight = 1 }) => sum + weight, 0)
  const save = (text: string): void =>
    plan.setRoll(rows, text.trim() ? readNumber(t('The quorum'), text) : undefined)
  return (
    <form className="field" onSubmit={(event) => attempt(() => save(readForm(event)('quorum')))}>
      <output>
        {t('{count, plural, one {# person is} other {# people are}} on the roll, with a weight of {total}.', {
          count: rows.length,
          total,
        })}{' '}
        {quorum ? t('The quorum is {quorum}.', { quorum }) : t('No quorum is set.')}
      </output>
      <div className="row joined ends">
        <Field
          label={t('Quorum')}
          name="quorum"
          inputMode="numeric"
          defaultValue={quorum && writeNumber(quorum)}
        />
        <button>{t('Set the quorum')}</button>
      </div>
      <ErrorMessage>{problem}</ErrorMessage>
    </form>
  )
}
