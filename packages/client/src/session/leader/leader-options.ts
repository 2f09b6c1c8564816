import type { AnnouncedLimits, ClientMessage, Settings, Signer } from '@sotto/protocol'
import type { KeyGenerator } from '../../crypto/key-generator.ts'
import type { LeaderState } from '../leader-state.ts'
import type { LeaderTrust } from '../leader-trust.ts'
import type { OrderLog } from './order-log.ts'

export interface LeaderOptions {
  meeting: Uint8Array
  settings: Settings
  session: Uint8Array
  era: number
  initialState: LeaderState
  /** Whether `initialState` is a complete replica of the last leader's state, made on this connection. */
  replicated: boolean
  /** True if a person has just chosen to enter on this device, and false after a reload. */
  chosen: boolean
  trust: LeaderTrust
  /** The meeting's key for the host, and their own key for a co-host. */
  signer: Signer
  /** The key that the leader itself knocks with. */
  ownKey: Uint8Array
  isOwnKnock: (hash: Uint8Array) => boolean
  /** Known to this leader alone, and the same in each of its sessions. */
  ticketSecret: Uint8Array
  keyGenerator: KeyGenerator
  orderLog: OrderLog
  /** What an earlier leader's snapshots called that member. */
  earlierNameOf: (member: number) => string | undefined
  limits: () => AnnouncedLimits
  now: () => number
  date: () => number
  send: (message: ClientMessage) => void
  /** Registers asynchronous work, so that its failure ends the visit. */
  track: (work: Promise<void>) => void
  /** Resolves once the page has had a chance to draw and to take input. */
  nextTurn: () => Promise<void>
  /** Reports a change that asynchronous work has made, with no message to cause a redraw. */
  changed: () => void
  /** Called if the leader's key turns out to be in use on a device that its owner moved to later. */
  superseded: () => void
}
