import { t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { InviteLinkField, type VisitProps } from '../../common/index.ts'
import { Outlet } from '../../feature.tsx'
import { Door } from './Door.tsx'
import { NowSpeaking } from './NowSpeaking.tsx'
import { Pins } from './Pins.tsx'
import { SpeakersList } from './SpeakersList.tsx'

/** What the meeting is doing now. Whatever grows comes last, so that it moves no control. */
export function Stage({ participant, view }: VisitProps): ReactNode {
  const meeting = { participant, view }
  const { chair } = participant
  const withSound = !view.settings?.switchboard
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, so a keyboard must reach it.
    <section className="stage" aria-label={t('Meeting')} tabIndex={0}>
      {withSound && <NowSpeaking {...meeting} />}
      <Outlet name="stage" with={meeting} />
      {withSound && <SpeakersList {...meeting} />}
      {chair && view.chair && <Door {...meeting} />}
      {view.host && view.people.length === 1 && (
        <div className="card whole">
          <InviteLinkField label={t('Invite link')} link={view.host.inviteLink} />
        </div>
      )}
      {withSound && <Pins {...meeting} />}
    </section>
  )
}
