import { Check, Copy } from 'lucide-react'
import { type ReactNode, useId, useRef, useState } from 'react'

export function InviteLinkField({ label, link }: { label: ReactNode; link: string }): ReactNode {
  const id = useId()
  const field = useRef<HTMLInputElement>(null)
  const [copied, setCopied] = useState(false)

  function copy(): void {
    // Where the clipboard is forbidden, the link is selected for the user to copy.
    navigator.clipboard.writeText(link).then(
      () => setCopied(true),
      () => field.current?.select(),
    )
  }

  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="row joined">
        <input id={id} ref={field} readOnly value={link} onFocus={(event) => event.target.select()} />
        <button className="copy" onClick={copy} onBlur={() => setCopied(false)} aria-live="polite">
          {copied ? <Check /> : <Copy />} {copied ? 'Copied' : 'Copy'}
        </button>
      </div>
    </div>
  )
}
