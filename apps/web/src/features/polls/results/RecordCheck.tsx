import type { PollView } from '@sotto/client'
import { UserError } from '@sotto/protocol'
import { BadgeCheck } from 'lucide-react'
import { type ChangeEvent, type ReactNode, useRef, useState } from 'react'
import { Field, Notice } from '../../../ui/common/index.ts'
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
      <summary>Check a record</summary>
      <div className="card stack poll">
        <p className="quiet">
          Choose the file that “Save the record” gave after a poll. It is checked on this device, and sent
          nowhere.
        </p>
        <Field label="Record file" type="file" onChange={(event) => void check(event)} />
        <output>
          {name && !poll && !error && 'Checking…'}
          {poll && (
            <p>
              <BadgeCheck /> <strong>The record is sound.</strong> Every proof, signature and sum in{' '}
              <bdi>{name}</bdi> holds.
            </p>
          )}
        </output>
        {error && (
          <Notice grave={error instanceof UserError}>
            <bdi>{name}</bdi> {error instanceof UserError ? 'fails the check.' : 'could not be checked.'}{' '}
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
              Anyone can hold a poll under any names. This one is your meeting’s if it has the poll code that
              you saw there, or your ballot’s fingerprint.
            </p>
          </article>
        )}
      </div>
    </details>
  )
}
