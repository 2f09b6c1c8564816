import type { Participant } from '@sotto/client'
import { phrase } from '@sotto/protocol'
import type { UiFeature } from '../../ui/feature.tsx'
import { exportDrafts, forgetDrafts, importDrafts } from './drafts/draft-store.ts'
import { DraftsButton } from './drafts/DraftsButton.tsx'
import { isForScripts, isOpen, isRunning, isTeller } from './poll-facts.ts'
import { PollNotice } from './PollNotice.tsx'
import { PollServerFacts } from './PollServerFacts.tsx'
import { PANEL_ID, PollsPanel } from './PollsPanel.tsx'
import { HomeSections, ResultsAfterMeeting } from './results/KeptResults.tsx'
import { resultsOf, resultStore } from './results/result-store.ts'
import './polls.css'

/** A journal's clock is rounded, and a count can finish just after the last snapshot. */
const LATE_RESULT_MS = 5000

/** After a reload this is not known until the poll has been read from the server again. */
function hasPartInPoll({ view }: Participant): boolean | undefined {
  if (view.ending?.reason === 'ended' || view.ending?.reason === 'removed') return false
  const poll = view.polls.at(-1)
  return poll && isRunning(poll) && !isForScripts(poll) && (poll.mine !== undefined || isTeller(poll))
}

export const pollsFeature: UiFeature = {
  onAppStart: () => void resultStore.load(),
  onJoin: (participant, meeting) => resultStore.follow(participant, meeting),
  needsBackup: hasPartInPoll,
  exportKeys: exportDrafts,
  importKeys: importDrafts,
  onForgetMeeting: forgetDrafts,
  pollsIn: (meeting, { from, until }) =>
    resultsOf(resultStore.view, meeting).flatMap(({ poll, seenAt = poll.date }) =>
      seenAt >= from && seenAt <= until + LATE_RESULT_MS ? poll : [],
    ),
  outlets: {
    homeSection: HomeSections,
    savedMeetingAction: DraftsButton,
    afterMeeting: ResultsAfterMeeting,
    notices: PollNotice,
    serverFacts: PollServerFacts,
  },
  panel: {
    id: PANEL_ID,
    title: phrase('Polls'),
    news: ({ view }) =>
      view.polls.filter((poll) => isOpen(poll) && poll.mine && poll.mine.vote === undefined).length,
    isShown: ({ participant, view, visit }) =>
      (participant.host && !view.settings?.switchboard) ||
      view.polls.length > 0 ||
      resultsOf(resultStore.view, visit.invite.meeting).length > 0,
    Content: PollsPanel,
  },
  serverLearns: phrase(
    'That there is a poll, whether it is a show of hands, which seats are its voters and tellers, how many ballots each casts, and when it closes. Not the question, who voted, or any vote.',
  ),
}
