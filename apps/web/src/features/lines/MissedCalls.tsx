import { type MissedCall, realTime } from '@sotto/client'
import { t } from '@sotto/protocol'
import { PhoneMissed } from 'lucide-react'
import type { ReactNode } from 'react'
import { pageLanguage } from '../../i18n/language.ts'
import { ErrorMessage, type MeetingProps, Name, tx, useAttempt } from '../../ui/common/index.ts'

/** The monotonic clock stops while a device sleeps, so each call's date is worked out once, when it first shows. */
const dates = new WeakMap<MissedCall, Date>()

function timeOf(call: MissedCall): string {
  if (!dates.has(call)) dates.set(call, new Date(realTime.date() - (realTime.now() - call.at)))
  return dates.get(call)!.toLocaleTimeString(pageLanguage.locale, { timeStyle: 'short' })
}

/** Has a row for each caller, with the time of their last call. */
export function MissedCalls({ participant: { lines }, view }: MeetingProps): ReactNode {
  const [problem, attempt] = useAttempt()
  const { missed, service, call } = view.lines
  if (missed.length === 0) return null
  const canCall = (member: number): boolean =>
    Boolean(service && (!call || call.end)) &&
    view.people.some((one) => one.member === member && one.callable)

  function callBack(member: number): void {
    lines.call(member)
    lines.clearMissed(member)
  }

  return (
    <section className="notice missed-calls" aria-label={t('Missed calls')}>
      <PhoneMissed />
      <ul aria-live="polite">
        {[...Map.groupBy(missed.toReversed(), ({ member }) => member)].map(([member, calls]) => {
          const [{ name }, time] = [calls[0]!, timeOf(calls[0]!)]
          return (
            <li key={member}>
              <span>
                {tx(
                  '{count, plural, one {You missed a call from {who} at {time}.} other {You missed # calls from {who}, the last at {time}.}}',
                  { count: calls.length, who: <Name>{name}</Name>, time },
                )}
              </span>
              <button
                aria-label={t('Call back {name}', { name })}
                disabled={!canCall(member)}
                onClick={() => attempt(() => callBack(member))}
              >
                {t('Call back')}
              </button>
            </li>
          )
        })}
      </ul>
      <button onClick={() => lines.clearMissed()}>{t('Dismiss')}</button>
      <ErrorMessage>{problem}</ErrorMessage>
    </section>
  )
}
