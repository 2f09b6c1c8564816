import { t } from '@sotto/protocol'
import type { UiFeature } from '../../ui/feature.tsx'
import { CallButton } from './CallButton.tsx'
import { ownContactKey } from './contact-key-verifier.ts'
import { LineNotices } from './LineNotices.tsx'
import { LinesCard } from './LinesCard.tsx'
import { LinesServerFacts } from './LinesServerFacts.tsx'
import { migratePins } from './pins.ts'
import { AboutSwitchboard, NewSwitchboardButton, SwitchboardStatus } from './Switchboard.tsx'
import './lines.css'

export const linesFeature: UiFeature = {
  onAppStart: migratePins,
  profile: (name) => ({ contactKey: ownContactKey(name) }),
  // During a call the mute button acts on the line alone, so that the roster shows nothing of the call.
  microphoneOverride: ({ lines, view }) => {
    const { call } = view.lines
    if (!call) return undefined
    return {
      id: call.since,
      control: lines,
      muted: call.muted,
      labels: { mute: t('Mute the line'), unmute: t('Unmute the line') },
      disabledLabel: call.end && t('Call ended'),
    }
  },
  outlets: {
    homeAction: NewSwitchboardButton,
    status: SwitchboardStatus,
    stage: AboutSwitchboard,
    hostOption: LinesCard,
    urgentNotices: LineNotices,
    personAction: CallButton,
    serverFacts: LinesServerFacts,
  },
  seatRole: ({ mailbox }) => mailbox && t('mailbox'),
}
