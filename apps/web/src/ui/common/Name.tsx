import type { ComponentProps, ReactNode } from 'react'
import { formatNames } from './format.ts'

/** The name of a person or a room. A browser's translator must leave it as it is. */
export function Name(props: ComponentProps<'bdi'>): ReactNode {
  return <bdi translate="no" {...props} />
}

export function Names({ of }: { of: readonly { name: string }[] }): ReactNode {
  return <span translate="no">{formatNames(of)}</span>
}
