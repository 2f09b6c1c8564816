import type { ReactNode } from 'react'

/** A poll code or a fingerprint. People compare them aloud, so its groups keep their order in any language. */
export function Code({ children }: { children: ReactNode }): ReactNode {
  return (
    <span translate="no" dir="ltr">
      {children}
    </span>
  )
}
