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
          <th>Person</th>
          <th>Votes</th>
          {weighted && <th>Weight</th>}
          {withTellers && <th>Teller</th>}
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
                aria-label={`${name} votes`}
                checked={votes}
                onChange={({ target }) => change(member, { votes: target.checked })}
              />
            </td>
            {weighted && (
              <td>
                <input
                  inputMode="numeric"
                  autoComplete="off"
                  aria-label={`Weight of ${name}`}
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
                  aria-label={`${name} is a teller`}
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
