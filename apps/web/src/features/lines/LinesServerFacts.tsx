import { phrase, t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import type { Outlets } from '../../ui/feature.tsx'

const METHODS = {
  all: phrase('{count, plural, one {# mailbox} other {# mailboxes}}, all sent to everyone, in a call or not'),
  packed: phrase(
    '{count, plural, one {# mailbox} other {# mailboxes}}, read by packed selection, in a call or not',
  ),
  fastpir: phrase('{count, plural, one {# mailbox} other {# mailboxes}}, read by FastPIR, in a call or not'),
}

export function LinesServerFacts({ record: { lines } }: Outlets['serverFacts']): ReactNode {
  if (!lines) return null
  return (
    <>
      <dt>{t('Private lines')}</dt>
      <dd>{t(METHODS[lines.method], { count: lines.mailboxes })}</dd>
    </>
  )
}
