import type { NodeMessage, CoordinatorCommand, FollowerReport } from './messages.ts'
import type { Site } from './site.ts'

const RETRY_MS = 250
/** Time for a leader to welcome everyone again. */
const WELCOME_MS = { least: 3000, perSeat: 50 }

/** A node's link to the one where the leader is. It carries out the orders that come, and passes on what its seats say. */
export class Follower {
  /** The lease that it follows. */
  readonly node: number
  readonly since: number
  readonly #site: Site
  readonly #send: (body: NodeMessage) => void
  readonly #newLink: () => number
  #link = 0
  #counts: { sent: number; received: number } | undefined
  #retryAt = 0
  /** Seats that are being mixed, and that the leader has not welcomed since this link began. */
  #strangers = new Set<number>()
  #welcomeBy = 0

  constructor(
    lease: { node: number; since: number },
    site: Site,
    send: (body: NodeMessage) => void,
    newLink: () => number,
  ) {
    this.node = lease.node
    this.since = lease.since
    this.#site = site
    this.#send = send
    this.#newLink = newLink
  }

  /** With no link it is lost. The next link begins by naming every seat again. */
  report(report: FollowerReport): void {
    if (this.#counts) this.#send({ type: 'report', link: this.#link, count: this.#counts.sent++, report })
  }

  /** Call a few times a second. A message that says nothing still shows a gap before it. */
  pulse(now: number): void {
    if (this.#counts) {
      this.#silenceStrangers(now)
      return this.report({ type: 'nothing' })
    }
    if (now < this.#retryAt) return
    this.#retryAt = now + RETRY_MS
    this.#send({ type: 'attach', link: (this.#link = this.#newLink()) })
  }

  receive(body: Extract<NodeMessage, { type: 'order' | 'detach' }>, now: number): void {
    if (body.link !== this.#link) return
    if (body.type === 'order' && body.count === 0) this.#counts ??= { sent: 0, received: 0 }
    if (body.type === 'order' && body.count === this.#counts?.received) {
      this.#counts.received++
      return this.#obey(body.order, now)
    }
    this.#counts = undefined
    this.pulse(now)
  }

  /** Whoever ignores the greeting is on no roster, so the host could not mute them. */
  #silenceStrangers(now: number): void {
    if (now < this.#welcomeBy || this.#site.chair.presence === 'host-away') return
    for (const seat of this.#strangers) this.#site.sound.epochs.remove(seat)
    this.#strangers.clear()
  }

  #obey(order: CoordinatorCommand, now: number): void {
    const site = this.#site
    const { epochs } = site.sound
    switch (order.type) {
      case 'plan':
        // They come back by themselves, and start afresh.
        if (!epochs.follow(order.epochs)) return site.close()
        site.seats.voidGreetings()
        this.#strangers = new Set(site.seats.admitted.map(({ number }) => number))
        this.#welcomeBy = now + WELCOME_MS.least + WELCOME_MS.perSeat * this.#strangers.size
        this.report({ type: 'charter', charter: site.chair.charter })
        for (const { number } of site.seats.all) site.tellLeader({ type: 'member-arrived', seat: number })
        return
      case 'leader':
        return this.#obeyLeader(order)
      case 'apply':
        return epochs.find(order.epoch)?.schedule(order, order.tick)
      case 'withdraw':
        return epochs.find(order.epoch)?.withdraw([order.kind])
      case 'nothing':
    }
  }

  #obeyLeader({ message, owner }: Extract<CoordinatorCommand, { type: 'leader' }>): void {
    if (message.type === 'welcome') this.#strangers.delete(message.seat)
    if (!('kind' in message)) return void this.#site.obey(message, owner)
    const { epoch, kind, version } = message
    const reason = this.#site.sound.receiveMasks(message, true)
    if (reason) this.report({ type: 'refused', epoch, kind, version, reason })
    else if (message.type === 'masks-commit') this.report({ type: 'ready', epoch, kind, version })
  }
}
