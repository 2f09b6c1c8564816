import { listOf } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { isolate } from '../../ui/common/index.ts'

/** Unlike `Names`, it leaves nobody out. */
export function AllNames({ of }: { of: readonly { name: string }[] }): ReactNode {
  return <span translate="no">{listOf(of.map(({ name }) => isolate(name)))}</span>
}
