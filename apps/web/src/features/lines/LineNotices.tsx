import type { CallView, Participant } from '@sotto/client'
import { Phone, PhoneIncoming, PhoneOff } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { ErrorMessage, Name, useAttempt, useView } from '../../ui/common/index.ts'
import type { Outlets } from '../../ui/feature.tsx'
import { ContactKeyVerifier } from './contact-key-verifier.ts'
import { ContactCode } from './ContactCode.tsx'
import type { ContactVerdict } from './pins.ts'

const RING_EVERY_MS = 3000

const ENDS: Record<NonNullable<CallView['end']>, string> = {
  'hung-up': 'has hung up.',
  declined: 'has declined.',
  'no-answer': 'did not answer.',
  lost: 'can no longer be reached.',
  off: 'was cut off, because the host turned private lines off.',
  unverified: 'sent a key that failed its checks, so the call was not connected.',
}

/** Kept outside React, so that what was checked in a meeting outlasts a crash of the screen. */
const verifiers = new WeakMap<Participant, ContactKeyVerifier>()

function verifierOf(participant: Participant): ContactKeyVerifier {
  if (!verifiers.has(participant)) verifiers.set(participant, new ContactKeyVerifier())
  return verifiers.get(participant)!
}

/** Incoming calls and the current call. They stay in view, since they say who can hear. */
export function LineNotices({ visit: { devices }, participant, view }: Outlets['urgentNotices']): ReactNode {
  const { lines } = participant
  const contacts = verifierOf(participant)
  useView(contacts)
  const [problem, attempt] = useAttempt()
  const { incoming, call } = view.lines
  const switchboard = view.settings?.switchboard ?? false
  // A call rings aloud only on a switchboard. In a meeting, an open microphone would give it away.
  const audible = switchboard && incoming.length > 0 && !call
  useEffect(() => {
    if (!audible) return undefined
    devices.testSpeaker()
    const timer = setInterval(() => devices.testSpeaker(), RING_EVERY_MS)
    return () => clearInterval(timer)
  }, [audible, devices])

  // The key is checked in a subscription, because a render may come after voice has begun to flow.
  useEffect(() => {
    const check = (): void => contacts.checkCall(lines, participant.view.lines)
    check()
    return participant.subscribe(check)
  }, [contacts, lines, participant])

  const peer = call?.contactKey && !call.end ? { ...call, contactKey: call.contactKey } : undefined
  const verdict = peer ? contacts.verdictOn(peer) : 'new'

  return (
    <>
      {call && (
        <section className={classOf(verdict)} aria-label="Private line">
          {call.end ? <PhoneOff /> : <Phone />}
          <p aria-live="polite">
            <CallStatus call={call} /> {!switchboard && 'The meeting does not hear you.'}
            {peer && <KeyStatus name={peer.name} verdict={verdict} />}
            {peer && verdict === 'changed' && call.muted && ' The line is muted until you unmute it.'}
          </p>
          {peer?.code && (
            <ContactCode
              name={peer.name}
              code={peer.code}
              verdict={verdict}
              confirm={() => contacts.confirm(peer)}
            />
          )}
          <button className={call.end ? 'primary' : 'danger'} onClick={() => lines.hangUp()}>
            {!call.end ? 'Hang up' : switchboard ? 'Close' : 'Back to the meeting'}
          </button>
        </section>
      )}
      {incoming.map((party) => (
        <div key={party.member} className={classOf(contacts.verdictOn(party))} role="alert">
          <PhoneIncoming />
          <p>
            <Name>{party.name}</Name> is calling you privately.
            <KeyStatus name={party.name} verdict={contacts.verdictOn(party)} />
          </p>
          <button
            className="primary"
            aria-label={`Answer ${party.name}`}
            onClick={() => attempt(() => contacts.answer(lines, party))}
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
      {incoming.length > 0 && <ErrorMessage>{problem}</ErrorMessage>}
    </>
  )
}

const classOf = (verdict: ContactVerdict): string => (verdict === 'changed' ? 'notice grave' : 'notice line')

function CallStatus({ call: { name, state, end } }: { call: CallView }): ReactNode {
  const who = <Name>{name}</Name>
  if (end)
    return (
      <>
        {who} {ENDS[end]}
      </>
    )
  if (state === 'ringing') return <>Calling {who} privately…</>
  return state === 'connecting' ? <>Connecting to {who}…</> : <>You are on a private line with {who}.</>
}

function KeyStatus({ name, verdict }: { name: string; verdict: ContactVerdict }): ReactNode {
  if (verdict === 'new') return <> This browser has not met their key before, so compare the code.</>
  if (verdict !== 'changed') return null
  return (
    <>
      {' '}
      <strong>
        This is not the key that <Name>{name}</Name> had before.
      </strong>{' '}
      They may be on a new device, or someone may be listening in. Compare the code before you say anything
      else.
    </>
  )
}
