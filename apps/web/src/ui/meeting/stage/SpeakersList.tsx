import type { Chair, Person } from '@sotto/client'
import { t } from '@sotto/protocol'
import { ArrowUp, Timer, X } from 'lucide-react'
import type { ReactNode } from 'react'
import {
  type Attempt,
  DialogButton,
  DialogForm,
  ErrorMessage,
  Field,
  formatNumber,
  keepingFocus,
  type MeetingProps,
  memoPerLanguage,
  Name,
  readNumber,
  useAttempt,
  writeNumber,
} from '../../common/index.ts'

export function SpeakersList({ participant: { chair }, view }: MeetingProps): ReactNode {
  const { queue, speaker, limitSeconds } = view.speakersList
  const [problem, attempt] = useAttempt()
  const order = (give: (chair: Chair) => void): ReturnType<typeof keepingFocus> =>
    keepingFocus(() => attempt(() => give(chair!)))
  return (
    <section
      className={`card list-card speakers ${chair ? '' : 'whole'}`}
      aria-label={t('Speakers’ list')}
      tabIndex={-1}
    >
      <div className="card-head">
        <h2>
          {t('Speakers’ list')}{' '}
          {queue.length > 0 && <span className="count">{formatNumber(queue.length)}</span>}
        </h2>
        {chair && (
          <DialogButton icon={Timer} face={t('Time limit')} className="plain" title={t('Time limit')}>
            <TimeLimitForm chair={chair} seconds={limitSeconds} />
          </DialogButton>
        )}
      </div>
      {chair && (
        <div className="row joined small">
          <button
            className="primary"
            disabled={queue.length === 0}
            onClick={order((one) => one.callSpeaker())}
          >
            {t('Call next')}
          </button>
          <button disabled={!speaker} onClick={order((one) => one.endTurn())}>
            {t('End turn')}
          </button>
          <button disabled={queue.length === 0} onClick={order((one) => one.lowerAllHands())}>
            {t('Lower all')}
          </button>
        </div>
      )}
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, so a keyboard must reach it. */}
      <ol className="list" tabIndex={queue.length > 0 && !chair ? 0 : undefined}>
        {queue.map(({ member, name, place, me }) => (
          <Entry
            key={member}
            member={member}
            name={name}
            place={place}
            me={me}
            chair={chair}
            attempt={attempt}
          />
        ))}
        {queue.length === 0 && <li className="quiet">{t('No hand is raised.')}</li>}
      </ol>
      <ErrorMessage>{problem}</ErrorMessage>
    </section>
  )
}

interface EntryProps extends Pick<Person, 'member' | 'name' | 'place' | 'me'> {
  chair: Chair | undefined
  attempt: Attempt
}

const Entry = memoPerLanguage(function Entry({
  member,
  name,
  place = 1,
  me,
  chair,
  attempt,
}: EntryProps): ReactNode {
  return (
    <li>
      <span className="place">{formatNumber(place)}</span>
      <Name className="name">{name}</Name>
      {me && <span className="tag">{t('you')}</span>}
      <span className="spacer" />
      {chair && (
        <>
          <button
            className="icon plain"
            aria-label={t('Move {name} up', { name })}
            title={t('Move up')}
            disabled={place === 1}
            onClick={keepingFocus(() => attempt(() => chair.moveSpeaker(member, place - 1)))}
          >
            <ArrowUp />
          </button>
          <button
            className="icon plain"
            aria-label={t('Take {name} off the list', { name })}
            title={t('Lower hand')}
            onClick={keepingFocus(() => attempt(() => chair.lowerHand(member)))}
          >
            <X />
          </button>
        </>
      )}
    </li>
  )
})

function TimeLimitForm({ chair, seconds }: { chair: Chair; seconds: number | undefined }): ReactNode {
  const save = (minutes: string): void =>
    chair.setSpeakingTime(minutes.trim() ? 60 * readNumber(t('The time'), minutes) : undefined)
  return (
    <DialogForm action={t('Set the limit')} onSubmit={(read) => save(read('minutes'))}>
      <Field
        label={t('Minutes for each speaker')}
        name="minutes"
        inputMode="decimal"
        defaultValue={seconds && writeNumber(Number((seconds / 60).toFixed(2)))}
      />
      <p className="quiet">{t('Everyone sees the clock. It mutes nobody. Leave it empty for no limit.')}</p>
    </DialogForm>
  )
}
