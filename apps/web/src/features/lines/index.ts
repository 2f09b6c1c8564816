import type { UiFeature } from '../../ui/feature.tsx'
import { CallButton } from './CallButton.tsx'
import { ownContactKey } from './contact-key-verifier.ts'
import { LineNotices } from './LineNotices.tsx'
import { LinesCard } from './LinesCard.tsx'
import { LinesServerFacts } from './LinesServerFacts.tsx'
import { migratePins } from './pins.ts'
import { NewSwitchboardButton, SwitchboardStatus } from './Switchboard.tsx'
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
      labelSuffix: ' the line',
      disabledLabel: call.end && 'Call ended',
    }
  },
  outlets: {
    homeAction: NewSwitchboardButton,
    status: SwitchboardStatus,
    sideCard: LinesCard,
    urgentNotices: LineNotices,
    personAction: CallButton,
    serverFacts: LinesServerFacts,
  },
  seatRole: ({ mailbox }) => mailbox && 'mailbox',
}
