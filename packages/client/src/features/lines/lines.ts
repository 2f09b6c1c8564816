import { t, UserError } from '@sotto/protocol'
import type { CallSignalling } from './call-signalling.ts'
import type { LineClient } from './line-client.ts'
import type { LinesView } from './lines-view.ts'

/** What a person can do with their private line. A request that cannot be met throws a UserError. */
export class Lines {
  readonly #client: LineClient

  constructor(client: LineClient) {
    this.#client = client
  }

  get view(): LinesView {
    return this.#client.view
  }

  /** From now until `hangUp`, the meeting does not hear this person. */
  call(member: number): void {
    this.#begin((signalling) => {
      const contact = member === this.#client.me ? undefined : this.#client.contacts.contactOf(member)
      if (!contact) throw new UserError('state', t('That person has no private line yet.'))
      signalling.dial(contact)
    })
  }

  /** Hangs up any other call. */
  answer(member: number): void {
    this.#begin((signalling) => signalling.answer(member))
  }

  decline(member: number): void {
    this.#signalling.decline(member)
    this.#client.update()
  }

  /** Ends the call, or leaves one that has ended. The meeting hears this person again, unless muted. */
  hangUp(): void {
    this.#client.signalling?.hangUp()
    this.#client.update()
  }

  /** Forgets the missed calls from one member, or from everyone. */
  clearMissed(member?: number): void {
    this.#client.signalling?.missed.clear(member)
    this.#client.update()
  }

  /** The line has a mute of its own. The meeting's mutes, the host's included, do not affect it. */
  setMuted(muted: boolean): void {
    this.#client.muted = muted
    this.#client.update()
  }

  get #signalling(): CallSignalling {
    const { contacts, signalling } = this.#client
    if (!contacts.linesOn || !signalling)
      throw new UserError('state', t('Private lines are not on in this meeting.'))
    return signalling
  }

  #begin(start: (signalling: CallSignalling) => void): void {
    start(this.#signalling)
    this.setMuted(false)
    this.#client.showPeerKey()
  }
}
