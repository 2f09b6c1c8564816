import type { ReactNode } from 'react'
import { isolate } from '../../ui/common/index.ts'

const list = new Intl.ListFormat('en')

/** Unlike `Names`, it leaves nobody out. */
export function AllNames({ of }: { of: readonly { name: string }[] }): ReactNode {
  return <span translate="no">{list.format(of.map(({ name }) => isolate(name)))}</span>
}
