import type { ClientMessage, Signer } from '@sotto/protocol'
import type { AudioController } from '../media/audio-controller.ts'
import type { Leader } from '../session/leader/leader.ts'
import type { HeldKeys, Member } from '../session/member/member.ts'
import type { CryptoWorker } from './crypto-worker.ts'

/** What the member's side of a feature may use. */
export interface FeatureContext {
  meeting: Uint8Array
  name: string
  /** The key by which the leader knows this person. */
  identity: Signer
  /** The key by which other people recognise this person from one meeting to the next. */
  contactKey: Signer
  member: Member
  audio: Pick<AudioController<HeldKeys>, 'attachSideStream' | 'carriesSideStream'>
  /** Starts the worker on first use. On a platform that has none, features stay off. */
  cryptoWorker: (() => CryptoWorker) | undefined
  /** Present while this person leads. */
  leader: () => Leader | undefined
  mayLead: (key: Uint8Array) => boolean
  seat: () => number
  now: () => number
  date: () => number
  send: (message: ClientMessage) => void
  track: (work: Promise<void>) => void
  /** Call after `Feature.takesMicrophone` may have changed. */
  applyMicrophone: () => void
  redraw: () => void
}
