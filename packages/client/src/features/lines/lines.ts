import { bytesToHex } from '@noble/curves/utils.js'
import { type RetrievalMethod, UserError } from '@sotto/protocol'
import { codeFor } from './contact.ts'
import type { Call, CallEnd, Dialler } from './dialler.ts'
import type { MemberDirectory } from '../../session/member/member-directory.ts'
import type { LineClient } from './line-client.ts'

export interface Party {
  member: number
  name: string
  /** Their lasting public key, in hex. */
  contactKey: string
}

export interface CallView extends Omit<Party, 'contactKey'> {
  /** Their lasting public key, in hex. A caller learns it from the answer, and sends no voice until it has been here. */
  contactKey: string | undefined
  /** `connecting` is also a call whose dials have stopped coming. Until `hangUp`, an `ended` call keeps one's voice from the meeting. */
  state: 'ringing' | 'connecting' | 'talking' | 'ended'
  end: CallEnd | undefined
  /** When it began to ring, on the platform's steady clock. */
  since: number
  /** The same at both ends, unless someone is between them. It comes with `contactKey`. */
  code: string | undefined
  muted: boolean
}

export interface LinesView {
  /** Whether the host has turned them on. */
  on: boolean
  /** Present once this person has a mailbox, and others can find them. */
  service: { method: RetrievalMethod; mailboxes: number } | undefined
  /** Those who are calling this person. */
  incoming: Party[]
  call: CallView | undefined
}

export interface LinesOptions {
  lineClient: LineClient
  directory: MemberDirectory
  me(): number | undefined
  changed(): void
}

/** What a person can do with their private line. A call that cannot be met throws a UserError that says why. */
export class Lines {
  readonly #options: LinesOptions

  constructor(options: LinesOptions) {
    this.#options = options
    options.lineClient.redraw = () => options.changed()
  }

  get view(): LinesView {
    const { lineClient, directory } = this.#options
    const { round, own } = lineClient
    const listed = directory.contactOf(this.#options.me() ?? 0) !== undefined
    const call = own?.dialler.call
    const peerKey = call?.handshake.peerKey
    return {
      on: directory.linesOn,
      service: round && listed ? { method: round.method, mailboxes: round.seats.length } : undefined,
      incoming: own?.dialler.ringing.map(partyOf) ?? [],
      call: call && {
        member: call.peer.member,
        name: call.peer.name,
        contactKey: peerKey && bytesToHex(peerKey),
        state: this.#stateOf(call, own.dialler),
        end: call.end,
        since: call.since.ms,
        code: peerKey && codeFor(own.lastingKey, peerKey),
        muted: lineClient.muted,
      },
    }
  }

  /** From now until `hangUp`, the meeting hears nothing of this person. */
  call(member: number): void {
    this.#begin((dialler) => {
      const contact = member === this.#options.me() ? undefined : this.#options.directory.contactOf(member)
      if (!contact) throw new UserError('state', 'That person has no private line yet.')
      dialler.dial(contact)
    })
  }

  /** It hangs up any other call. */
  answer(member: number): void {
    this.#begin((dialler) => dialler.answer(member))
  }

  decline(member: number): void {
    this.#dialler.decline(member)
    this.#options.changed()
  }

  /** Ends the call, or leaves one that has ended. The meeting then hears this person again, unless they are muted there. */
  hangUp(): void {
    this.#options.lineClient.own?.dialler.hangUp()
    this.#options.changed()
  }

  /** The line's own mute. The meeting's mutes, the host's included, do not reach the line. */
  setMuted(muted: boolean): void {
    this.#options.lineClient.muted = muted
    this.#options.changed()
  }

  get #dialler(): Dialler {
    const { lineClient, directory } = this.#options
    if (!directory.linesOn || !lineClient.own)
      throw new UserError('state', 'Private lines are not on in this meeting.')
    return lineClient.own.dialler
  }

  #begin(start: (dialler: Dialler) => void): void {
    start(this.#dialler)
    this.setMuted(false)
    this.#options.lineClient.showKey()
  }

  #stateOf(call: Call, dialler: Dialler): CallView['state'] {
    if (call.end) return 'ended'
    if (!dialler.live) return 'ringing'
    return dialler.connected && this.#options.lineClient.hearsPeer ? 'talking' : 'connecting'
  }
}

function partyOf({ peer: { member, name }, handshake }: Call): Party {
  return { member, name, contactKey: bytesToHex(handshake.peerKey!) }
}
