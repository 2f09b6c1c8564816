import { t } from '@sotto/protocol'
import { Plus } from 'lucide-react'
import type { ReactNode } from 'react'
import { Field, Select, writeNumber } from '../../../ui/common/index.ts'
import type { ProxyRow, RollForm } from './roll-form.ts'

const NOBODY = -1

export function ProxyFields({
  form,
  onChange,
}: {
  form: RollForm
  onChange: (proxies: ProxyRow[]) => void
}): ReactNode {
  const { proxies, roles, weighted } = form
  const names = new Map([[NOBODY, t('Choose…')], ...roles.map(({ member, name }) => [member, name] as const)])
  const change = (i: number, changed: Partial<ProxyRow>): void =>
    onChange(proxies.with(i, { ...proxies[i]!, ...changed }))
  const add = (): void =>
    onChange([
      ...proxies,
      { id: (proxies.at(-1)?.id ?? 0) + 1, name: '', holder: undefined, weight: writeNumber(1) },
    ])
  return (
    <>
      {proxies.map(({ id, name, holder = NOBODY, weight }, i) => (
        <div key={id} className="side-by-side inset">
          <Field
            label={t('Proxy {number} is for', { number: i + 1 })}
            placeholder={t('An absent member')}
            autoComplete="off"
            value={name}
            onChange={({ target }) => change(i, { name: target.value })}
          />
          <Select
            label={t('Proxy {number} is held by', { number: i + 1 })}
            options={[...names.keys()]}
            value={holder}
            show={(member) => names.get(member)!}
            onChange={(member) => change(i, { holder: member })}
          />
          {weighted && (
            <Field
              label={t('Weight of proxy {number}', { number: i + 1 })}
              inputMode="numeric"
              autoComplete="off"
              value={weight}
              onChange={({ target }) => change(i, { weight: target.value })}
            />
          )}
          <button
            type="button"
            aria-label={t('Remove proxy {number}', { number: i + 1 })}
            onClick={() => onChange(proxies.toSpliced(i, 1))}
          >
            {t('Remove')}
          </button>
        </div>
      ))}
      <div className="row">
        <button type="button" onClick={add}>
          <Plus /> {t('Add a proxy')}
        </button>
      </div>
    </>
  )
}
