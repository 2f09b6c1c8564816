import { Plus } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { MeetingProps } from '../../ui/common/index.ts'
import { NewPollForm } from './NewPollForm.tsx'
import { isRunning, PollCard } from './PollCard.tsx'

export const PANEL_ID = 'polls'

export function PollsPanel({ participant, view }: MeetingProps): ReactNode {
  const { host } = participant
  const [drafting, setDrafting] = useState(false)
  const newest = view.polls.at(-1)
  const mayBegin = host && !(newest && isRunning(newest))
  if (mayBegin && (drafting || !newest))
    return <NewPollForm host={host} view={view} last={newest} done={() => setDrafting(false)} />
  return (
    <div className="stack polls">
      {mayBegin && (
        <div className="row">
          <button onClick={() => setDrafting(true)}>
            <Plus /> {newest?.failure ? 'Run it again' : 'New poll'}
          </button>
        </div>
      )}
      {view.polls.toReversed().map((poll) => (
        <PollCard key={poll.id} participant={participant} poll={poll} />
      ))}
    </div>
  )
}
