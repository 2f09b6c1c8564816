import { UserError } from '@sotto/protocol'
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
    this.#begin((dialler) => {
      const contact = member === this.#client.me ? undefined : this.#client.contacts.contactOf(member)
      if (!contact) throw new UserError('state', 'That person has no private line yet.')
      dialler.dial(contact)
    })
  }

  /** Hangs up any other call. */
  answer(member: number): void {
    this.#begin((dialler) => dialler.answer(member))
  }

  decline(member: number): void {
    this.#dialler.decline(member)
    this.#client.update()
  }

  /** Ends the call, or leaves one that has ended. The meeting hears this person again, unless muted. */
  hangUp(): void {
    this.#client.dialler?.hangUp()
    this.#client.update()
  }

  /** The line has a mute of its own. The meeting's mutes, the host's included, do not affect it. */
  setMuted(muted: boolean): void {
    this.#client.muted = muted
    this.#client.update()
  }

  get #dialler(): CallSignalling {
    const { contacts, dialler } = this.#client
    if (!contacts.linesOn || !dialler)
      throw new UserError('state', 'Private lines are not on in this meeting.')
    return dialler
  }

  #begin(start: (dialler: CallSignalling) => void): void {
    start(this.#dialler)
    this.setMuted(false)
    this.#client.showPeerKey()
  }
}
