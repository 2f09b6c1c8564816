import { Fragment, type ReactNode } from 'react'
import { pageLanguage } from '../../i18n/language.ts'

const join = (parts: ReactNode[]): ReactNode => (
  <>{parts.map((part, i) => (typeof part === 'string' ? part : <Fragment key={i}>{part}</Fragment>))}</>
)

/** Like `t`, for a message whose values are elements, or which has `<b>` in it. */
export function tx(message: string, values: Record<string, ReactNode> = {}): ReactNode {
  const b = (parts: ReactNode[]): ReactNode => <strong>{join(parts)}</strong>
  return join([pageLanguage.format(message, { ...values, b })].flat() as ReactNode[])
}
