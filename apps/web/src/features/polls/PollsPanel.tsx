import { t } from '@sotto/protocol'
import { Plus, RotateCcw } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useView, type VisitProps } from '../../ui/common/index.ts'
import { PollCard } from './card/PollCard.tsx'
import { NewPollForm } from './form/NewPollForm.tsx'
import { isForScripts, isRunning } from './poll-facts.ts'
import { resultsOf, resultStore } from './results/result-store.ts'

export const PANEL_ID = 'polls'

export function PollsPanel({ participant, view, visit }: VisitProps): ReactNode {
  const { host } = participant
  const { meeting } = visit.invite
  const kept = new Map(resultsOf(useView(resultStore), meeting).map((one) => [one.poll.id, one]))
  const [form, setForm] = useState<'new' | 'again'>()
  const newest = view.polls.at(-1)
  // A kept result stands even if the server no longer has the poll after a reload.
  const live = view.polls
    .toReversed()
    .map((poll) => (kept.get(poll.id)?.poll.tally ? kept.get(poll.id)!.poll : poll))
  const earlier = [...kept.values()]
    .map(({ poll }) => poll)
    .filter(({ id }) => !live.some((poll) => poll.id === id))
  const mayBegin = host && !(live[0] && isRunning(live[0]))
  return (
    <div className="stack polls">
      {mayBegin &&
        (form || !newest ? (
          <NewPollForm
            host={host}
            view={view}
            meeting={meeting}
            again={form === 'again' ? newest : undefined}
            done={() => setForm(undefined)}
          />
        ) : (
          <div className="row">
            <button onClick={() => setForm('new')}>
              <Plus /> {t('New poll')}
            </button>
            {!isForScripts(newest) && (
              <button onClick={() => setForm('again')}>
                <RotateCcw /> {t('Run it again')}
              </button>
            )}
          </div>
        ))}
      {[...live, ...earlier].map((poll) => (
        <PollCard
          key={poll.id}
          poll={poll}
          participant={participant}
          unstored={kept.get(poll.id)?.unstored}
        />
      ))}
    </div>
  )
}
