import type { CallView, MeetingView, Participant, Party } from '@sotto/client'
import { Phone, PhoneIncoming, PhoneOff } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import type { Call } from '../../../state/call.ts'
import { type ContactVerdict, verdictOn } from '../../../state/contacts.ts'
import { Problem } from '../../Field.tsx'
import { useAttempt, useView } from '../../hooks.ts'
import { ContactCode } from './ContactCode.tsx'

const RING_EVERY_MS = 3000

const ENDS: Record<NonNullable<CallView['end']>, string> = {
  'hung-up': 'has hung up.',
  declined: 'has declined.',
  'no-answer': 'did not answer.',
  lost: 'can no longer be reached.',
  off: 'was cut off, because the host turned private lines off.',
}

interface Props {
  call: Call
  participant: Participant
  view: MeetingView
}

/** Who is calling, and the call that one is in. It stays in view, since it says who can hear. */
export function LineNotices({ call: { contacts, devices }, participant: { lines }, view }: Props): ReactNode {
  const pins = useView(contacts)
  const [problem, attempt] = useAttempt()
  const { incoming, call } = view.lines
  const switchboard = view.settings?.switchboard ?? false
  // In a meeting a ring is silent: an open microphone would pass it on.
  const audible = switchboard && incoming.length > 0 && !call
  useEffect(() => {
    if (!audible) return undefined
    devices.testSpeaker()
    const timer = setInterval(() => devices.testSpeaker(), RING_EVERY_MS)
    return () => clearInterval(timer)
  }, [audible, devices])

  function judge(party: Party): ContactVerdict {
    const verdict = verdictOn(pins, party)
    return verdict === 'known' && contacts.justMet.has(party.contactKey) ? 'new' : verdict
  }

  function answer(party: Party): void {
    lines.answer(party.member)
    contacts.meet(party)
  }

  return (
    <>
      {call && (
        <section className={classOf(judge(call))} aria-label="Private line">
          {call.end ? <PhoneOff /> : <Phone />}
          <p aria-live="polite">
            <CallWords call={call} /> {!switchboard && 'The meeting does not hear you.'}
            {!call.end && <KeyWords name={call.name} verdict={judge(call)} />}
          </p>
          {!call.end && (
            <ContactCode call={call} verdict={judge(call)} confirm={() => contacts.confirm(call)} />
          )}
          <button className={call.end ? 'primary' : 'danger'} onClick={() => lines.hangUp()}>
            {!call.end ? 'Hang up' : switchboard ? 'Close' : 'Back to the meeting'}
          </button>
        </section>
      )}
      {incoming.map((party) => (
        <div key={party.member} className={classOf(judge(party))} role="alert">
          <PhoneIncoming />
          <p>
            <bdi>{party.name}</bdi> is calling you privately.
            <KeyWords name={party.name} verdict={judge(party)} />
          </p>
          <button
            className="primary"
            aria-label={`Answer ${party.name}`}
            onClick={() => attempt(() => answer(party))}
          >
            {call && !call.end ? 'Hang up and answer' : 'Answer'}
          </button>
          <button
            aria-label={`Decline ${party.name}`}
            onClick={() => attempt(() => lines.decline(party.member))}
          >
            Decline
          </button>
        </div>
      ))}
      {incoming.length > 0 && <Problem>{problem}</Problem>}
    </>
  )
}

const classOf = (verdict: ContactVerdict): string => (verdict === 'changed' ? 'notice grave' : 'notice line')

function CallWords({ call: { name, state, end } }: { call: CallView }): ReactNode {
  const who = <bdi>{name}</bdi>
  if (end)
    return (
      <>
        {who} {ENDS[end]}
      </>
    )
  if (state === 'ringing') return <>Calling {who} privately…</>
  return state === 'connecting' ? <>Connecting to {who}…</> : <>You are on a private line with {who}.</>
}

function KeyWords({ name, verdict }: { name: string; verdict: ContactVerdict }): ReactNode {
  if (verdict === 'new') return ' This browser has not met their key before, so compare the code.'
  if (verdict !== 'changed') return null
  return (
    <>
      {' '}
      <strong>
        This is not the key that <bdi>{name}</bdi> had before.
      </strong>{' '}
      They may be on a new device, or someone may be listening in. Compare the code before you say anything
      else.
    </>
  )
}
