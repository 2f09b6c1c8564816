import { exposureOf } from '@sotto/client'
import { type ReactNode, useMemo } from 'react'
import { Names, Notice } from '../../ui/common/index.ts'

export function ExposureWarning({ roll }: { roll: readonly { name: string; weight: number }[] }): ReactNode {
  const weights = roll.map(({ weight }) => weight).join()
  const { certain, possible } = useMemo(() => exposureOf(weights.split(',').map(Number)), [weights])
  const names = (voters: number[]): ReactNode => <Names of={voters.map((voter) => roll[voter]!)} />
  if (certain.length + possible.length === 0) return null
  return (
    <Notice>
      These weights give votes away.
      {certain.length > 0 && <> The totals will show how {names(certain)} voted.</>}
      {possible.length > 0 && (
        <> They may show how {names(possible)} voted, since hardly anyone else has the same weight.</>
      )}
    </Notice>
  )
}
