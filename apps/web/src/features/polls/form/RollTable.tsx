import { t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { Name } from '../../../ui/common/index.ts'
import type { Role } from './roll-form.ts'

interface Props {
  roles: Role[]
  weighted: boolean
  withTellers: boolean
  change: (member: number, change: Partial<Role>) => void
}

export function RollTable({ roles, weighted, withTellers, change }: Props): ReactNode {
  return (
    <table className="roll">
      <thead>
        <tr>
          <th>{t('Person')}</th>
          <th>{t('Votes')}</th>
          {weighted && <th>{t('Weight')}</th>}
          {withTellers && <th>{t('Teller')}</th>}
        </tr>
      </thead>
      <tbody>
        {roles.map(({ member, name, votes, teller, weight }) => (
          <tr key={member}>
            <th scope="row">
              <Name>{name}</Name>
            </th>
            <td>
              <input
                type="checkbox"
                aria-label={t('{name} votes', { name })}
                checked={votes}
                onChange={({ target }) => change(member, { votes: target.checked })}
              />
            </td>
            {weighted && (
              <td>
                <input
                  inputMode="numeric"
                  autoComplete="off"
                  aria-label={t('Weight of {name}', { name })}
                  value={weight}
                  disabled={!votes}
                  onChange={({ target }) => change(member, { weight: target.value })}
                />
              </td>
            )}
            {withTellers && (
              <td>
                <input
                  type="checkbox"
                  aria-label={t('{name} is a teller', { name })}
                  checked={teller}
                  onChange={({ target }) => change(member, { teller: target.checked })}
                />
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  )
}
