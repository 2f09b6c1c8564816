import {
  type Card,
  type ClientMessage,
  type EpochKeys,
  type Invite,
  LIMITS,
  type OfType,
  type Row,
  type ServerMessage,
  type Settings,
  type Snapshot,
  type TextLimits,
  type Welcome,
} from '@sotto/protocol'
import { createKnock, openWelcome, type OwnKnock, type WelcomeMessage } from '../admission.ts'
import type { Authority } from '../authority.ts'
import { equalBytes, type Signer } from '../crypto.ts'
import { PairChannel } from '../pair-channel.ts'
import { SnapshotChannel } from '../snapshot-channel.ts'
import { Chat } from './chat.ts'
import { Directory } from './directory.ts'
import { Signal } from './signal.ts'

export interface MemberOptions {
  invite: Invite
  signer: Signer
  authority: Authority
  name: string
  bot: boolean
  muted: boolean
  send(message: ClientMessage): void
  on: {
    welcomed(settings: Settings): void
    /** With the keys under which it opened. */
    snapshot(snapshot: Snapshot, keys: EpochKeys, pair: PairChannel): void
  }
}

export type MemberInput = OfType<ServerMessage, 'greet' | 'welcome' | 'keys' | 'beat' | 'snapshot'>

interface Admission {
  welcome: Welcome
  leaderKey: Uint8Array
  pair: PairChannel
  counter: number
  epoch?: { keys: EpochKeys; snapshots: SnapshotChannel }
}

/** One person's side of the session, the host's included: it knocks, takes keys, reports, and reads snapshots. */
export class Member {
  readonly directory = new Directory()
  readonly chat = new Chat(this.directory)
  readonly hand = new Signal()
  readonly help = new Signal()
  muted: boolean
  /** Whether `muted` was turned on because a new leader knew less than the last. */
  hushed = false
  limits: TextLimits = LIMITS
  /** For private lines, once they have been on. */
  card: Card | undefined
  /** From the last snapshot. */
  seen: { session: Uint8Array; epoch: number; securityCode: string } | undefined
  /** This person's number on the roster, from the last welcome. */
  member: number | undefined
  readonly #options: MemberOptions
  #knock: OwnKnock | undefined
  /** What was last said about this person before the latest welcome, until the first snapshot after it. */
  #rowBefore: Row | undefined
  #admission: Admission | undefined

  constructor(options: MemberOptions) {
    this.#options = options
    this.muted = options.muted
  }

  /** What the last snapshot said about this person. */
  get row(): Row | undefined {
    return this.directory.rows.find(({ member }) => member === this.member)
  }

  /** What the last welcome gave, while its connection lasts. */
  get admission(): Pick<Admission, 'welcome' | 'leaderKey' | 'pair'> | undefined {
    return this.#admission
  }

  /** Takes one message at a time. False means that it was forged, stale or out of place, and changed nothing. */
  async receive(message: MemberInput): Promise<boolean> {
    switch (message.type) {
      case 'greet':
        return this.#knockWith(message.nonce)
      case 'welcome':
        return this.#takeWelcome(message)
      case 'keys':
        return this.#takeKeys(message.body)
      case 'beat':
        return message.quiet ?? this.#report()
      case 'snapshot':
        return this.#takeSnapshot(message.epoch, message.body)
    }
  }

  /** With no rooms open, the room is everyone. */
  say(text: string, to: 'room' | 'all'): void {
    const { row, directory } = this
    if (!row) throw new RangeError('You can write once you are in the meeting.')
    this.chat.write(
      row.member,
      text,
      to === 'room' && directory.rooms.length > 0 ? row.room : undefined,
      this.limits.chatLength,
    )
  }

  /** After a lost connection, nothing is believed until the next welcome. */
  disconnect(): void {
    this.#knock = this.#admission = undefined
  }

  async #knockWith(nonce: Uint8Array): Promise<boolean> {
    const { invite, signer, name, bot } = this.#options
    this.#knock = await createKnock(invite, nonce, signer, { name, bot })
    this.#options.send({ type: 'knock', body: this.#knock.body })
    return true
  }

  async #takeWelcome(message: WelcomeMessage): Promise<boolean> {
    const welcome = this.#knock && (await openWelcome(this.#knock, message))
    const { authority } = this.#options
    if (!welcome || !authority.accept(welcome) || !authority.mayLead(message.leaderKey)) return false
    const before = this.row
    this.#knock = undefined
    this.member = welcome.member
    this.#rowBefore ??= before
    this.hand.forgetShown()
    this.help.forgetShown()
    const pair = new PairChannel(welcome.pairKey)
    this.#admission = { welcome, leaderKey: message.leaderKey, pair, counter: welcome.counter }
    this.#options.on.welcomed(welcome.charter.settings)
    return true
  }

  #takeKeys(body: Uint8Array): boolean {
    const admission = this.#admission
    const keys = admission?.pair.openKeys(body)
    if (!admission || !keys) return false
    // A leader that has reconnected sends the keys again, in case they were lost.
    const { welcome, leaderKey, epoch } = admission
    if (epoch && keys.epoch <= epoch.keys.epoch) return keys.epoch === epoch.keys.epoch
    const { meeting } = this.#options.invite
    const context = { meeting, settings: welcome.charter.settings, session: welcome.session, leaderKey }
    admission.epoch = { keys, snapshots: new SnapshotChannel(context, keys) }
    return true
  }

  #report(): boolean {
    if (!this.#admission) return true
    const chat = this.chat.nextPiece()
    const card = this.directory.linesOn && !chat ? this.card : undefined
    const status = { muted: this.muted, hand: this.hand.value, help: this.help.value, chat, card }
    this.#options.send({ type: 'status', body: this.#admission.pair.sealStatus(status) })
    return true
  }

  #takeSnapshot(epoch: number, body: Uint8Array): boolean {
    const admission = this.#admission
    const { authority } = this.#options
    if (admission?.epoch?.keys.epoch !== epoch || !authority.mayLead(admission.leaderKey)) return false
    const { welcome, pair } = admission
    const { keys, snapshots } = admission.epoch
    const snapshot = snapshots.open(body)
    if (!snapshot || snapshot.counter <= admission.counter) return false
    admission.counter = snapshot.counter
    this.directory.update(snapshot)
    for (const note of snapshot.notes) {
      if (note.type === 'charter') authority.amend(note.charter)
      else this.chat.read(note, welcome.member, pair)
    }
    if (this.seen && !equalBytes(this.seen.session, welcome.session)) this.#hushIfForgotten()
    this.#rowBefore = undefined
    this.seen = { session: welcome.session, epoch, securityCode: snapshots.securityCode }
    this.hand.follow(this.row?.hand ?? false)
    this.help.follow(this.row?.help ?? false)
    this.#options.on.snapshot(snapshot, keys, pair)
    return true
  }

  /** A leader who was out of touch can take over with an old ledger. That must not put anyone on the air unawares. */
  #hushIfForgotten(): void {
    const [before, now] = [this.#rowBefore, this.row]
    if (!before || !now || this.muted) return
    const unmuted = before.hostMuted && !now.hostMuted
    if (unmuted || ![before.room, before.nextRoom].includes(now.nextRoom)) this.muted = this.hushed = true
  }
}
