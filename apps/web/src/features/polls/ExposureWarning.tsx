import { exposureOf } from '@sotto/client'
import { t } from '@sotto/protocol'
import { type ReactNode, useMemo } from 'react'
import { Names, Notice, tx } from '../../ui/common/index.ts'

export function ExposureWarning({ roll }: { roll: readonly { name: string; weight: number }[] }): ReactNode {
  const weights = roll.map(({ weight }) => weight).join()
  const { certain, possible } = useMemo(() => exposureOf(weights.split(',').map(Number)), [weights])
  const names = (voters: number[]): ReactNode => <Names of={voters.map((voter) => roll[voter]!)} />
  if (certain.length + possible.length === 0) return null
  return (
    <Notice>
      {t('These weights give votes away.')}{' '}
      {certain.length > 0 && tx('The totals will show how {names} voted.', { names: names(certain) })}{' '}
      {possible.length > 0 &&
        tx('They may show how {names} voted, since hardly anyone else has the same weight.', {
          names: names(possible),
        })}
    </Notice>
  )
}
