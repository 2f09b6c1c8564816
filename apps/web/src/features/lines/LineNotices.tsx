import type { CallView, Participant } from '@sotto/client'
import { phrase, t } from '@sotto/protocol'
import { Phone, PhoneIncoming, PhoneOff } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { ErrorMessage, Name, tx, useAttempt, useView } from '../../ui/common/index.ts'
import type { Outlets } from '../../ui/feature.tsx'
import { ContactKeyVerifier } from './contact-key-verifier.ts'
import { ContactCode } from './ContactCode.tsx'
import { MissedCalls } from './MissedCalls.tsx'
import type { ContactVerdict } from './pins.ts'

const RING_EVERY_MS = 3000

const ENDS: Record<NonNullable<CallView['end']>, string> = {
  'hung-up': phrase('{who} has hung up.'),
  declined: phrase('{who} has declined.'),
  'no-answer': phrase('{who} did not answer.'),
  left: phrase('{who} has left the meeting.'),
  rejoined: phrase('{who} has joined the meeting again, which ended the call. You can call again.'),
  lost: phrase('{who} can no longer be reached.'),
  off: phrase('{who} was cut off, because the host turned private lines off.'),
  unverified: phrase('{who} sent a key that failed its checks, so the call was not connected.'),
}

/** Kept outside React, so that what was checked in a meeting outlasts a crash of the screen. */
const verifiers = new WeakMap<Participant, ContactKeyVerifier>()

function verifierOf(participant: Participant): ContactKeyVerifier {
  if (!verifiers.has(participant)) verifiers.set(participant, new ContactKeyVerifier())
  return verifiers.get(participant)!
}

/** The current, incoming and missed calls. They stay in view, since they say who can hear. */
export function LineNotices({ visit: { devices }, participant, view }: Outlets['urgentNotices']): ReactNode {
  const { lines } = participant
  const contacts = verifierOf(participant)
  useView(contacts)
  const [problem, attempt] = useAttempt()
  const { incoming, call } = view.lines
  const switchboard = view.settings?.switchboard ?? false
  // A call rings aloud only on a switchboard. In a meeting, an open microphone would give it away.
  const newestCaller = switchboard ? incoming.at(-1)?.member : undefined
  const busy = call !== undefined && !call.end
  useEffect(() => {
    if (newestCaller === undefined) return undefined
    devices.testSpeaker()
    // During another call it sounds only once, so that the two can still talk.
    if (busy) return undefined
    const timer = setInterval(() => devices.testSpeaker(), RING_EVERY_MS)
    return () => clearInterval(timer)
  }, [newestCaller, busy, devices])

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
        <section className={classOf(verdict)} aria-label={t('Private line')}>
          {call.end ? <PhoneOff /> : <Phone />}
          <p aria-live="polite">
            <CallStatus call={call} /> {!switchboard && t('The meeting does not hear you.')}
            {peer && <KeyStatus name={peer.name} verdict={verdict} />}
            {peer && verdict === 'changed' && call.muted && (
              <> {t('The line is muted until you unmute it.')}</>
            )}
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
            {!call.end ? t('Hang up') : switchboard ? t('Close') : t('Back to the meeting')}
          </button>
        </section>
      )}
      {incoming.map((party) => (
        <div key={party.member} className={classOf(contacts.verdictOn(party))} role="alert">
          <PhoneIncoming />
          <p>
            {tx('{who} is calling you privately.', { who: <Name>{party.name}</Name> })}
            <KeyStatus name={party.name} verdict={contacts.verdictOn(party)} />
          </p>
          <button
            className="primary"
            aria-label={t('Answer {name}', { name: party.name })}
            onClick={() => attempt(() => contacts.answer(lines, party))}
          >
            {busy ? t('Hang up and answer') : t('Answer')}
          </button>
          <button
            aria-label={t('Decline {name}', { name: party.name })}
            onClick={() => attempt(() => lines.decline(party.member))}
          >
            {t('Decline')}
          </button>
        </div>
      ))}
      {incoming.length > 0 && <ErrorMessage>{problem}</ErrorMessage>}
      <MissedCalls participant={participant} view={view} />
    </>
  )
}

const classOf = (verdict: ContactVerdict): string => (verdict === 'changed' ? 'notice grave' : 'notice line')

function CallStatus({ call: { name, state, end } }: { call: CallView }): ReactNode {
  const who = <Name>{name}</Name>
  if (end) return tx(ENDS[end], { who })
  if (state === 'ringing') return tx('Calling {who} privately…', { who })
  if (state === 'connecting') return tx('Connecting to {who}…', { who })
  return tx('You are on a private line with {who}.', { who })
}

function KeyStatus({ name, verdict }: { name: string; verdict: ContactVerdict }): ReactNode {
  if (verdict === 'new') return <> {t('This browser has not met their key before, so compare the code.')}</>
  if (verdict !== 'changed') return null
  return (
    <>
      {' '}
      {tx(
        '<b>This is not the key that {who} had before.</b> They may be on a new device, or someone may be listening in. Compare the code before you say anything else.',
        { who: <Name>{name}</Name> },
      )}
    </>
  )
}
