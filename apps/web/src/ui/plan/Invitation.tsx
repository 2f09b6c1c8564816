import { calendarFile, invitationText } from '@sotto/client'
import { t } from '@sotto/protocol'
import { CalendarPlus } from 'lucide-react'
import { type ReactNode, useRef } from 'react'
import { encode } from 'uqr'
import { pageLanguage } from '../../i18n/language.ts'
import { download } from '../../state/files.ts'
import {
  CopyButton,
  ErrorMessage,
  InviteLinkField,
  memoPerLanguage,
  TextArea,
  useAttempt,
} from '../common/index.ts'
import type { Plan } from './plan.ts'

export function Invitation({ plan: { link, details } }: { plan: Plan }): ReactNode {
  const text = invitationText(link, details, pageLanguage.locale)
  const field = useRef<HTMLTextAreaElement>(null)
  const [problem, attempt] = useAttempt()
  const saveCalendarFile = (): void =>
    attempt(() => download('meeting.ics', calendarFile(link, details, Date.now()), 'text/calendar'))
  return (
    <div className="stack">
      <InviteLinkField label={t('Invite link')} link={link} />
      <TextArea ref={field} label={t('Invitation to paste')} rows={5} readOnly value={text} />
      <div className="row">
        <CopyButton text={text} face={t('Copy the invitation')} select={() => field.current?.select()} />
        <button onClick={saveCalendarFile}>
          <CalendarPlus /> {t('Calendar file')}
        </button>
      </div>
      <ErrorMessage>{problem}</ErrorMessage>
      <div className="row joined qr">
        <QrCode text={link} />
        <p className="quiet">
          {t(
            'Each of these holds the link. Whoever can read it, such as a calendar service, can knock at the meeting.',
          )}
        </p>
      </div>
    </div>
  )
}

const QrCode = memoPerLanguage(function QrCode({ text }: { text: string }): ReactNode {
  const { data, size } = encode(text, { border: 4, ecc: 'M' })
  const squares = data.flatMap((row, y) => row.flatMap((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : [])))
  return (
    // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role -- The page's policy allows no data: URL for an <img>.
    <svg role="img" aria-label={t('QR code')} viewBox={`0 0 ${size} ${size}`} shapeRendering="crispEdges">
      <rect width={size} height={size} fill="#fff" />
      <path d={squares.join('')} fill="#000" />
    </svg>
  )
})
