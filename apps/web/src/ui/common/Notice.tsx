import { Info, ShieldAlert } from 'lucide-react'
import type { ReactNode } from 'react'

interface Props {
  children: ReactNode
  /** Marks a notice that may mean an attack. */
  grave?: boolean
  /** Marks a notice that needs no answer, so that it does not interrupt a screen reader. */
  polite?: boolean
  actions?: Record<string, () => void>
}

export function Notice({ children, grave, polite, actions = {} }: Props): ReactNode {
  return (
    <div className={grave ? 'notice grave' : 'notice'} role={polite ? 'status' : 'alert'}>
      {grave ? <ShieldAlert /> : <Info />}
      <p>{children}</p>
      {Object.entries(actions).map(([label, run]) => (
        <button key={label} type="button" onClick={run}>
          {label}
        </button>
      ))}
    </div>
  )
}
