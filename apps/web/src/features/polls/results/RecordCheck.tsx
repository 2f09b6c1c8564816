import type { PollView } from '@sotto/client'
import { t, UserError } from '@sotto/protocol'
import { BadgeCheck } from 'lucide-react'
import { type ChangeEvent, type ReactNode, useRef, useState } from 'react'
import { Field, Notice, tx } from '../../../ui/common/index.ts'
import { Faults } from '../card/Faults.tsx'
import { PollFacts } from '../card/PollFacts.tsx'
import { PollResult } from '../card/PollResult.tsx'
import { checkFile } from './check-file.ts'

export function RecordCheck(): ReactNode {
  const [{ name, poll, error }, setState] = useState<{ name?: string; poll?: PollView; error?: Error }>({})
  const latest = useRef<File>(undefined)

  async function check({ target }: ChangeEvent<HTMLInputElement>): Promise<void> {
    const file = target.files?.[0]
    if (!file) return
    // Otherwise a file that has changed could not be chosen again under the same name.
    target.value = ''
    latest.current = file
    setState({ name: file.name })
    const outcome = await checkFile(file).then(
      (checked) => ({ poll: checked }),
      (cause: Error) => ({ error: cause }),
    )
    if (latest.current === file) setState({ name: file.name, ...outcome })
  }

  return (
    <details className="advanced">
      <summary>{t('Check a record')}</summary>
      <div className="card stack poll">
        <p className="quiet">
          {t(
            'Choose the file that “Save the record” gave after a poll. It is checked on this device, and sent nowhere.',
          )}
        </p>
        <Field label={t('Record file')} type="file" onChange={(event) => void check(event)} />
        <output>
          {name && !poll && !error && t('Checking…')}
          {poll && (
            <p>
              <BadgeCheck />{' '}
              {tx('<b>The record is sound.</b> Every proof, signature and sum in {file} holds.', {
                file: <bdi>{name}</bdi>,
              })}
            </p>
          )}
        </output>
        {error && (
          <Notice grave={error instanceof UserError}>
            {error instanceof UserError
              ? tx('{file} fails the check.', { file: <bdi>{name}</bdi> })
              : tx('{file} could not be checked.', { file: <bdi>{name}</bdi> })}{' '}
            {error.message}
          </Notice>
        )}
        {poll && (
          <article className="stack" aria-label={poll.question.text}>
            <h2>
              <bdi>{poll.question.text}</bdi>
            </h2>
            <PollResult poll={poll} />
            <Faults poll={poll} />
            <PollFacts poll={poll} />
            <p className="quiet">
              {t(
                'Anyone can hold a poll under any names. This one is your meeting’s if it has the poll code that you saw there, or your ballot’s fingerprint.',
              )}
            </p>
          </article>
        )}
      </div>
    </details>
  )
}
