import type { UiFeature } from '../../ui/feature.tsx'
import { PollNotice } from './PollNotice.tsx'
import { PollServerFacts } from './PollServerFacts.tsx'
import { PANEL_ID, PollsPanel } from './PollsPanel.tsx'
import './polls.css'

export const pollsFeature: UiFeature = {
  outlets: { notices: PollNotice, serverFacts: PollServerFacts },
  panel: {
    id: PANEL_ID,
    title: 'Polls',
    isShown: ({ participant, view }) =>
      (participant.host && !view.settings?.switchboard) || view.polls.length > 0,
    Content: PollsPanel,
  },
  serverLearns: 'That there is a poll, which seats are its voters and trustees, and when it closes.',
}
