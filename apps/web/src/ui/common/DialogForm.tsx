import { t } from '@sotto/protocol'
import type { ReactNode, SubmitEvent } from 'react'
import { ErrorMessage, readForm } from './Field.tsx'
import { useAttempt } from './hooks.ts'

interface Props {
  action: string
  /** If it throws a UserError, the dialog stays open with the message, and with all that was typed. */
  onSubmit: (read: (name: string) => string) => void
  children: ReactNode
}

/** The content of a dialog that is one form. */
export function DialogForm({ action, onSubmit, children }: Props): ReactNode {
  const [problem, attempt] = useAttempt()
  const close = ({ currentTarget }: { currentTarget: Element }): void =>
    currentTarget.closest('dialog')!.close()

  function submit(event: SubmitEvent<HTMLFormElement>): void {
    const read = readForm(event)
    attempt(() => {
      onSubmit(read)
      close(event)
    })
  }

  return (
    <form className="stack" onSubmit={submit}>
      {children}
      <div className="row">
        <button className="primary">{action}</button>
        <button type="button" onClick={close}>
          {t('Cancel')}
        </button>
      </div>
      <ErrorMessage>{problem}</ErrorMessage>
    </form>
  )
}
