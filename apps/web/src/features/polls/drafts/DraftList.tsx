import type { PollDraft } from '@sotto/protocol'
import type { ReactNode } from 'react'
import type { Attempt } from '../../../ui/common/index.ts'
import type { Drafts } from './use-drafts.ts'

interface Props {
  drafts: Drafts
  /** The label of the button that puts a draft in the form. */
  action: string
  onPick: (draft: PollDraft) => void
  attempt: Attempt
}

export function DraftList({ drafts, action, onPick, attempt }: Props): ReactNode {
  if (drafts.list.length === 0) return null
  return (
    <section className="field inset" aria-label="Drafts">
      <h3>Drafts</h3>
      <ul className="field drafts">
        {drafts.list.map((draft) => (
          <li key={JSON.stringify(draft)} className="row joined">
            <bdi>{draft.question.text}</bdi>
            <button
              type="button"
              aria-label={`${action} ${draft.question.text}`}
              onClick={() => onPick(draft)}
            >
              {action}
            </button>
            <button
              type="button"
              className="danger"
              aria-label={`Delete ${draft.question.text}`}
              onClick={() => attempt(() => drafts.remove(draft))}
            >
              Delete
            </button>
          </li>
        ))}
      </ul>
    </section>
  )
}
