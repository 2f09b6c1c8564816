import type { Content } from '../../simulation/packets.ts'
import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import { decisionsAt } from '../decisions.ts'
import type { Moment, PublishedSnapshot } from '../ground-truth.ts'
import { InvariantCheck } from './invariant-check.ts'
import { hasFailedOrders, rosterEntryOf } from './screen-readings.ts'

/** A new leader waits 3 s for members, a screen 2 s for confirmation, and each checks once a second. */
const LONGEST_UNREPORTED_MS = 4200
const CHECK_EVERY_MS = 200

interface Order {
  giver: SimulatedTab
  name: string
  value: unknown
  moment: Moment
  /**
   * The giver, and each member who has seen the order in force and so can show it to a later leader. Each has
   * the last time at which the order was in force for them, or a screen showed it to be in doubt.
   */
  observers: Map<SimulatedTab, number>
  /** Leaders who did not have the order, and have dismissed a notice that something may be lost. */
  warned: Set<SimulatedPerson>
}

/** Checks that each order is in force by the signed snapshots, or is shown as failed or in doubt. */
export class OrderCheck extends InvariantCheck {
  protected readonly invariant = 'orders'
  /** The latest order about each decision. */
  readonly #orders = new Map<string, Order>()
  readonly #denials = new Map<string, { giver: SimulatedTab; seat: number }>()
  #end: { giver: SimulatedTab; accountedAt: number } | undefined

  /** `give` returns the decisions that its order stands for. Others that it changes are not tracked. */
  gives(giver: SimulatedTab, give: () => Record<string, unknown> | void): [string, unknown][] {
    const { people, truth, now } = this.meeting
    const [before, moment] = [decisionsAt(giver, people), truth.nextMoment()]
    const wanted = Object.entries(give() ?? {})
    for (const [name, value] of decisionsAt(giver, people))
      if (value !== before.get(name)) this.#orders.delete(name)
    for (const [name, value] of wanted) {
      if (giver.person.altered) this.#orders.delete(name)
      else if (value !== before.get(name))
        this.#orders.set(name, {
          giver,
          name,
          value,
          moment,
          observers: new Map([[giver, now]]),
          warned: new Set(),
        })
    }
    return wanted
  }

  /** No snapshot carries a denial. It counts as done when the server reports that the seat has gone. */
  denies(giver: SimulatedTab, seat: number, name: string): void {
    this.#denials.set(name, { giver, seat })
  }

  received(tab: SimulatedTab, content: Content): void {
    if (content.type !== 'member-left') return
    for (const [name, { giver, seat }] of this.#denials)
      if (giver === tab && seat === content.seat && this.#orders.delete(name))
        this.count('denials that were carried out')
  }

  ends(giver: SimulatedTab): void {
    this.#orders.clear()
    if (!giver.person.altered) this.#end = { giver, accountedAt: this.meeting.now }
  }

  /** Stops tracking orders that no longer apply. */
  forget(...names: string[]): void {
    for (const name of names) this.#orders.delete(name)
  }

  accepted(tab: SimulatedTab, { leader, moment, decisions }: PublishedSnapshot): void {
    if (tab.person.altered) return
    for (const order of this.#orders.values())
      if (
        leader === order.giver &&
        !this.#denials.has(order.name) &&
        moment > order.moment &&
        decisions.get(order.name) === order.value
      )
        order.observers.set(tab, this.meeting.now)
  }

  override step(): void {
    if (this.meeting.now % CHECK_EVERY_MS === 0) this.#checkAll()
  }

  /** Call just before someone dismisses their notices. What those reported need not be reported again. */
  dismisses(tab: SimulatedTab): void {
    const { people, truth } = this.meeting
    this.#checkAll()
    const decisions = showsLoss(tab) ? decisionsAt(tab, people) : undefined
    for (const { giver, name, value, moment, warned } of this.#orders.values()) {
      if (decisions && decisions.get(name) !== value) warned.add(tab.person)
      const confirmed = (truth.read.get(tab)?.moment ?? 0) > moment
      if (tab === giver && !confirmed && hasFailedOrders(tab)) this.#orders.delete(name)
    }
  }

  #checkAll(): void {
    for (const order of this.#orders.values())
      for (const observer of order.observers.keys()) this.#checkOrder(order, observer)
    this.#checkEnd()
  }

  #checkOrder(order: Order, observer: SimulatedTab): void {
    const { meeting } = this
    const { giver, name, value, observers } = order
    // The last snapshot of the leader whom the observer follows. That leader may be the observer.
    const last = (observer.leads ? meeting.truth.written : meeting.truth.read).get(observer)
    const published = last && last.moment > order.moment ? last : undefined
    if (observer.over || published?.leader.person.altered) {
      observers.delete(observer)
      if (observer === giver && observer.over) this.#checkLastScreen(order)
    } else if (published && published.decisions.get(name) === value) {
      this.count(`looks at an order in force${published.leader === giver ? '' : ' under another leader'}`)
      observers.set(observer, meeting.now)
    } else if (this.#showsFailure(order, published?.leader)) {
      if (this.#orders.delete(name)) this.count('orders whose failure was shown')
    } else if (published && this.#isYetToCome(order, published.leader)) {
      observers.set(observer, meeting.now)
    } else if (
      showsDoubt(observer) ||
      (published && (!published.leader.leads || showsDoubt(published.leader)))
    ) {
      this.count('looks at an order that a screen showed to be in doubt')
      observers.set(observer, meeting.now)
    } else if (meeting.now - observers.get(observer)! > LONGEST_UNREPORTED_MS) {
      const state = published
        ? `${published.leader.name} holds ${String(published.decisions.get(name))}`
        : 'no snapshot has followed'
      const seen = observer === giver ? '' : `, which ${observer.name} saw in force`
      this.violate(
        `${giver.name} ordered "${name}: ${String(value)}"${seen}, but ${state}, and no screen says so`,
      )
    }
  }

  /** `leader` has published a snapshot since the order. A denial is in no snapshot, and so needs none. */
  #showsFailure({ giver, name, warned }: Order, leader: SimulatedTab | undefined): boolean {
    if (leader && (hasFailedOrders(giver) || showsLoss(leader) || warned.has(leader.person))) return true
    return this.#denials.has(name) && showsFailedDenial(giver, name)
  }

  /** A later leader learns of someone's admission, mute and room only when that person knocks. */
  #isYetToCome({ name, giver }: Order, leader: SimulatedTab): boolean {
    const person = this.meeting.people.find((one) => one.goesBy(name))
    if (!person || leader === giver || name.endsWith('removed')) return false
    return (
      !rosterEntryOf(leader, person) && !leader.screen.host?.waiting.some((one) => person.goesBy(one.name))
    )
  }

  /** A leader whose visit is ended by others must be told of any order that never reached a snapshot. */
  #checkLastScreen({ giver, name, moment }: Order): void {
    const { written, read } = this.meeting.truth
    const wasPublished = [written, read].some((published) => (published.get(giver)?.moment ?? 0) > moment)
    if (wasPublished || ['left', 'ended'].includes(giver.screen.ending!.reason) || hasFailedOrders(giver))
      return
    this.violate(
      `${giver.name} was put out before "${name}" got into a snapshot, and the screen does not say so`,
    )
  }

  #checkEnd(): void {
    const { meeting } = this
    if (!this.#end) return
    const { giver, accountedAt } = this.#end
    if (['left', 'ended'].includes(giver.screen.ending?.reason ?? '') || hasFailedOrders(giver)) {
      this.count(
        `ends after which the screen said ${hasFailedOrders(giver) ? 'failed' : giver.screen.ending!.reason}`,
      )
      this.#end = undefined
    } else if (!giver.over && showsDoubt(giver)) this.#end.accountedAt = meeting.now
    else if (meeting.now - accountedAt > LONGEST_UNREPORTED_MS)
      this.violate(`${giver.name} ended the meeting, which goes on, and the screen does not say so`)
  }
}

function showsFailedDenial({ screen }: SimulatedTab, decision: string): boolean {
  const [person] = decision.split(' ')
  return screen.orders.some(
    ({ state, text }) => state === 'failed' && text.startsWith('Deny') && text.includes(person!),
  )
}

function showsLoss({ screen: { host } }: SimulatedTab): boolean {
  return host !== undefined && (host.mayBeLost.length > 0 || host.problem !== undefined)
}

/** A sleeping tab counts as showing doubt, because nobody is looking at it. */
function showsDoubt({ screen, asleep }: SimulatedTab): boolean {
  return (
    asleep ||
    screen.phase !== 'joined' ||
    screen.hostAway ||
    screen.orders.some(({ state }) => state === 'pending')
  )
}
