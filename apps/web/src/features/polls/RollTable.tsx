import type { ReactNode } from 'react'
import { Name } from '../../ui/common/index.ts'

export interface Role {
  member: number
  name: string
  votes: boolean
  trustee: boolean
  /** The text of the field, which may not be a number yet. */
  weight: string
}

interface Props {
  roles: Role[]
  weighted: boolean
  change: (member: number, change: Partial<Role>) => void
}

export function RollTable({ roles, weighted, change }: Props): ReactNode {
  return (
    <table className="roll">
      <thead>
        <tr>
          <th>Person</th>
          <th>Votes</th>
          {weighted && <th>Weight</th>}
          <th>Trustee</th>
        </tr>
      </thead>
      <tbody>
        {roles.map(({ member, name, votes, trustee, weight }) => (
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
                  type="number"
                  aria-label={`Weight of ${name}`}
                  min={1}
                  value={weight}
                  disabled={!votes}
                  required
                  onChange={({ target }) => change(member, { weight: target.value })}
                />
              </td>
            )}
            <td>
              <input
                type="checkbox"
                aria-label={`${name} is a trustee`}
                checked={trustee}
                onChange={({ target }) => change(member, { trustee: target.checked })}
              />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  )
}
