import { t } from '@sotto/protocol'
import { type ReactNode, useId, useState } from 'react'
import type { App } from '../../state/app.ts'
import { ErrorMessage } from '../common/index.ts'

export function OpenLinkForm({ app, label }: { app: App; label: string }): ReactNode {
  const id = useId()
  const [text, setText] = useState('')
  const [problem, setProblem] = useState<string>()
  return (
    <form
      className="field"
      onSubmit={(event) => {
        event.preventDefault()
        setProblem(app.openLink(text))
      }}
    >
      <label htmlFor={id}>{label}</label>
      <div className="row joined">
        <input
          id={id}
          value={text}
          dir="ltr"
          autoComplete="off"
          spellCheck={false}
          onChange={(event) => setText(event.target.value)}
        />
        <button>{t('Open')}</button>
      </div>
      <ErrorMessage>{problem}</ErrorMessage>
    </form>
  )
}
