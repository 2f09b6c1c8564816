import type { Attendance, AttendanceEntry } from '@sotto/client'
import { t } from '@sotto/protocol'
import { UsersRound } from 'lucide-react'
import type { ReactNode } from 'react'
import { DialogActions, DialogButton, formatNumber, Name, tx } from '../../common/index.ts'

export function AttendanceButton({ attendance }: { attendance: Attendance }): ReactNode {
  const { present, total, hasQuorum } = attendance
  const face = (
    <>
      {t('{present} of {total}', { present, total })}
      {hasQuorum !== undefined && <> · {hasQuorum ? t('Quorum reached') : t('No quorum')}</>}
    </>
  )
  const tone = hasQuorum === undefined ? '' : hasQuorum ? 'good' : 'warning'
  return (
    <DialogButton
      icon={UsersRound}
      face={face}
      className={`chip ${tone}`}
      title={t('Who of the roll is here')}
      wide
    >
      <AttendanceTable {...attendance} />
    </DialogButton>
  )
}

function AttendanceTable({ entries, present, total, quorum }: Attendance): ReactNode {
  return (
    <>
      <p>
        {t('Those who are here, in person or by proxy, have a weight of {present} of {total}.', {
          present,
          total,
        })}{' '}
        {quorum && t('The quorum is {quorum}.', { quorum })}
      </p>
      <DialogActions cancel={t('Close')} />
      <table className="facts attendance">
        <thead>
          <tr>
            <th>{t('Name')}</th>
            <th>{t('Weight')}</th>
            <th>{t('Present')}</th>
          </tr>
        </thead>
        <tbody>
          {entries.map((entry) => (
            <tr key={entry.name}>
              <th scope="row">
                <Name>{entry.name}</Name>
              </th>
              <td>{formatNumber(entry.weight)}</td>
              <td>{presenceOf(entry)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  )
}

function presenceOf({ present, proxy }: AttendanceEntry): ReactNode {
  if (present === 'proxy') return tx('By proxy: {name}', { name: <Name>{proxy}</Name> })
  if (present) return present === 'link' ? t('By personal link') : t('By name only')
  return <span className="quiet">{t('Absent')}</span>
}
