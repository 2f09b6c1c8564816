import { phrase, type PollDraft, t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import type { Attempt } from '../../../ui/common/index.ts'
import type { Drafts } from './use-drafts.ts'

const ACTIONS = {
  Use: { face: phrase('Use'), label: phrase('Use {question}') },
  Edit: { face: phrase('Edit'), label: phrase('Edit {question}') },
}

interface Props {
  drafts: Drafts
  /** What the button is called that puts a draft in the form. */
  action: keyof typeof ACTIONS
  onPick: (draft: PollDraft) => void
  attempt: Attempt
}

export function DraftList({ drafts, action, onPick, attempt }: Props): ReactNode {
  if (drafts.list.length === 0) return null
  return (
    <section className="field inset" aria-label={t('Drafts')}>
      <h3>{t('Drafts')}</h3>
      <ul className="field drafts">
        {drafts.list.map((draft) => (
          <li key={JSON.stringify(draft)} className="row joined">
            <bdi>{draft.question.text}</bdi>
            <button
              type="button"
              aria-label={t(ACTIONS[action].label, { question: draft.question.text })}
              onClick={() => onPick(draft)}
            >
              {t(ACTIONS[action].face)}
            </button>
            <button
              type="button"
              className="danger"
              aria-label={t('Delete {question}', { question: draft.question.text })}
              onClick={() => attempt(() => drafts.remove(draft))}
            >
              {t('Delete')}
            </button>
          </li>
        ))}
      </ul>
    </section>
  )
}
