import {
  type KeyBundle,
  type RetrievalMethod,
  type ServerMessage,
  type Snapshot,
  type Status,
  t,
  UserError,
} from '@sotto/protocol'
import type { FeatureSwitches, LeaderContext, LeaderFeature } from '../../session/leader/leader-feature.ts'
import type { SeatedMember } from '../../session/leader/roster.ts'

/** The leader's side of private lines: it turns them on at the server, and passes on key bundles. */
export class LineLeader implements LeaderFeature {
  problem: string | undefined
  readonly #context: LeaderContext
  /** The first key bundle that each member has reported on their current connection. */
  readonly #keyBundles = new WeakMap<SeatedMember, KeyBundle>()
  /** Undefined while lines are off. */
  #service: { method?: RetrievalMethod } | undefined

  constructor(context: LeaderContext) {
    this.#context = context
    this.#service = context.initialState.lines || context.settings.switchboard ? {} : undefined
  }

  get switches(): FeatureSwitches {
    return { lines: this.#service && true }
  }

  setOn(on: boolean, method: RetrievalMethod | undefined): void {
    if (!on && this.#context.settings.switchboard)
      throw new UserError('state', t('A switchboard always has its lines on.'))
    this.#set(on ? { method } : undefined)
  }

  adopt({ lines }: Snapshot, hasOwnOrder: (name: 'lines') => boolean): void {
    if (hasOwnOrder('lines')) return
    this.#set(lines || this.#context.settings.switchboard ? (this.#service ?? {}) : undefined)
  }

  receive(message: ServerMessage): void {
    if (message.type !== 'line-refused' || message.reason !== 'busy') return
    this.#context.order(() => this.#set(undefined))
    this.problem = t('Private lines are off: the server has too little time to spare for them.')
  }

  handleLeadGranted(): void {
    this.#announce()
  }

  handleWelcomed(): void {
    if (this.#service) this.#announce()
  }

  handleStatus(seated: SeatedMember, { keyBundle }: Status): void {
    if (keyBundle && !this.#keyBundles.has(seated)) this.#keyBundles.set(seated, keyBundle)
  }

  nameFields(seated: SeatedMember): { keyBundle: KeyBundle } | undefined {
    const keyBundle = this.#service && this.#keyBundles.get(seated)
    return keyBundle && { keyBundle }
  }

  #set(service: { method?: RetrievalMethod } | undefined): void {
    this.#service = service
    this.problem = undefined
    this.#announce()
  }

  #announce(): void {
    this.#context.send({ type: 'lines-set', on: this.#service !== undefined, ...this.#service })
  }
}
