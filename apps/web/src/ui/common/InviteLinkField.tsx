import { type ReactNode, useId, useRef } from 'react'
import { CopyButton } from './CopyButton.tsx'

export function InviteLinkField({ label, link }: { label: ReactNode; link: string }): ReactNode {
  const id = useId()
  const field = useRef<HTMLInputElement>(null)
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="row joined">
        <input
          id={id}
          ref={field}
          dir="ltr"
          readOnly
          value={link}
          onFocus={(event) => event.target.select()}
        />
        <CopyButton text={link} select={() => field.current?.select()} />
      </div>
    </div>
  )
}
