import { type ReactNode, useState } from 'react'

interface Props {
  title: string
  /** What the controls inside are set to, in words. */
  gist: string
  children: ReactNode
}

/** While it is open, the gist is below the controls, so that they stay in place when its length changes. */
export function Fold({ title, gist, children }: Props): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        {title} {!open && gist}
      </summary>
      <div className="stack">
        {children}
        {open && <p>{gist}</p>}
      </div>
    </details>
  )
}
