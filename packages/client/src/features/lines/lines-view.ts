import { bytesToHex } from '@noble/curves/utils.js'
import type { RetrievalMethod } from '@sotto/protocol'
import { safetyCodeFor } from './contact.ts'
import type { Call, CallEnd, CallSignalling } from './call-signalling.ts'
import type { MissedCall } from './missed-calls.ts'

export interface Party {
  member: number
  name: string
  /** Their long-term public key, in hex. */
  contactKey: string
}

export interface CallView extends Omit<Party, 'contactKey'> {
  /** Their long-term public key, in hex. A caller learns it from the answer, and sends no voice until then. */
  contactKey: string | undefined
  /**
   * A call whose dial messages have stopped arriving is `connecting` again. An `ended` call still keeps this
   * person's voice from the meeting, until `hangUp`.
   */
  state: 'ringing' | 'connecting' | 'talking' | 'ended'
  end: CallEnd | undefined
  /** When it began to ring, on the platform's monotonic clock. */
  since: number
  /** The same at both ends, unless there is a man in the middle. It appears together with `contactKey`. */
  code: string | undefined
  muted: boolean
}

export interface LinesView {
  /** Whether the host has turned private lines on. */
  on: boolean
  /** Present once this person has a mailbox, and others can call them. */
  service: { method: RetrievalMethod; mailboxes: number } | undefined
  /** Those who are calling this person. */
  incoming: Party[]
  /** Up to 50 calls that were neither answered nor declined. The newest comes last. */
  missed: MissedCall[]
  call: CallView | undefined
}

export function describeCaller({ peer: { member, name }, handshake }: Call): Party {
  return { member, name, contactKey: bytesToHex(handshake.peerKey!) }
}

export function describeCall(
  { call, live, connected }: CallSignalling,
  { ownKey, hearsPeer, muted }: { ownKey: Uint8Array; hearsPeer: boolean; muted: boolean },
): CallView | undefined {
  if (!call) return undefined
  const { peerKey } = call.handshake
  const whileLive = connected && hearsPeer ? 'talking' : 'connecting'
  return {
    member: call.peer.member,
    name: call.peer.name,
    contactKey: peerKey && bytesToHex(peerKey),
    state: call.end ? 'ended' : live ? whileLive : 'ringing',
    end: call.end,
    since: call.since.ms,
    code: peerKey && safetyCodeFor(ownKey, peerKey),
    muted,
  }
}
