import type { MeetingDetails } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { formatDate, Name } from './common/index.ts'

/** Shows someone who is not in yet that their link is the right one. */
export function MeetingTitle({ title, startsAt }: MeetingDetails): ReactNode {
  if (!title && startsAt === undefined) return null
  return (
    <p className="card invited-to">
      {title && <Name>{title}</Name>}
      {startsAt !== undefined && (
        <time dateTime={new Date(startsAt).toISOString()}>{formatDate(startsAt)}</time>
      )}
    </p>
  )
}
