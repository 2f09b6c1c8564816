import type { ReactNode } from 'react'
import type { Outlets } from '../../ui/feature.tsx'

const METHODS = {
  all: 'all sent to everyone',
  packed: 'read by packed selection',
  fastpir: 'read by FastPIR',
}

export function LinesServerFacts({ record: { lines } }: Outlets['serverFacts']): ReactNode {
  if (!lines) return null
  return (
    <>
      <dt>Private lines</dt>
      <dd>
        {lines.mailboxes} mailboxes, {METHODS[lines.method]}, in a call or not
      </dd>
    </>
  )
}
