import {
  hasRooms,
  type Invite,
  isClassic,
  LIMITS,
  MAIN_ROOM,
  type RetrievalMethod,
  roomSlotsFor,
  UserError,
} from '@sotto/protocol'
import { LineLeader, PollsLeader, type PollPlan } from './features/features.ts'
import { describeHost, type HostView } from './host-view.ts'
import { JammerSearch } from './session/leader/jammer-search.ts'
import type { Leader } from './session/leader/leader.ts'

const CO_HOST_HOURS = 12

export interface HostOptions {
  leader: () => Leader | undefined
  invite: Invite
  now: () => number
  date: () => number
  changed: () => void
}

/**
 * What a leader can do, from a tab or a script. A method states what is wanted, and the view shows when the
 * mixer has carried it out. A request that cannot be met throws a UserError, and changes nothing.
 */
export class Host {
  readonly #options: HostOptions

  constructor(options: HostOptions) {
    this.#options = options
  }

  get view(): HostView {
    return describeHost(this.#leader, this.#options.invite, this.#options.now())
  }

  admit(ticket: number): void {
    this.#order(({ admissions }) => admissions.admit(ticket))
  }

  admitAll(): void {
    this.#order(({ admissions }) =>
      admissions.waitingRoom.waiting.forEach(({ seat }) => admissions.admit(seat)),
    )
  }

  deny(ticket: number): void {
    this.#act(({ admissions }) => admissions.deny(ticket))
  }

  /** With it off, anyone who has the link enters at once. Those who waited while it was on still need admitting. */
  setWaitingRoom(on: boolean): void {
    this.#order(({ admissions }) => (admissions.rules.waitingRoom = on))
  }

  /** Nobody new can knock. Those who were let in can still come back, and those who wait can be admitted. */
  setLocked(on: boolean): void {
    this.#order(({ admissions }) => (admissions.rules.locked = on))
  }

  /** The old link then works only for those who were let in by it. */
  replaceLink(): void {
    this.#order(({ admissions }) => admissions.replaceLink())
  }

  /** Removes a member, present or not: changes the key, turns the waiting room on, and revokes a co-host. */
  remove(member: number): void {
    this.#order((leader) => {
      const record = leader.roster.requireRecord(member)
      if (record.signingKey === leader.trust.hostKey || record === leader.roster.leader?.record)
        throw new UserError('state', 'Neither the host nor whoever leads can be removed.')
      leader.orders.remove(record)
    })
  }

  /** Makes a member a co-host, who takes over when the leader is away. */
  appoint(member: number, hours: number = CO_HOST_HOURS): void {
    this.#order((leader) => {
      const { record, host } = leader.roster.requireSeated(member)
      if (host) throw new UserError('state', 'The host needs no certificate.')
      leader.orders.publishCharter(leader.trust.certify(record.signingKey, hours))
    })
  }

  /** A co-host becomes an ordinary member again. They need not be present. */
  revoke(member: number): void {
    this.#order((leader) =>
      leader.orders.publishCharter(leader.trust.revoke(leader.roster.requireRecord(member).signingKey)),
    )
  }

  /** Starts a search for whoever is jamming the leader's room. Follow `view.jamSearch`. */
  findJammer(): void {
    this.#act((leader) => {
      const { roster, settings } = leader
      if (!settings.muteMasks)
        throw new UserError(
          'state',
          'This meeting has no mute masks, so a jammer cannot be silenced. Move or remove people.',
        )
      if (isClassic(settings.suite))
        throw new UserError(
          'state',
          `In the suite ${settings.suite}, a mute does not stop garbage, so it cannot show who sends it. Remove people instead.`,
        )
      const room = roster.leader?.record.roomNow
      const suspects = roster.present.filter(
        ({ leads, record }) => !leads && !record.muted && record.roomNow === room,
      )
      leader.search = new JammerSearch(suspects.map(({ record }) => record))
    })
  }

  /** Only a person may answer. A program that acted on decrypted sound would give the server a decryption oracle. */
  answerJamSearch(stillJammed: boolean): void {
    if (this.view.jamSearch?.state !== 'listen')
      throw new UserError('state', 'There is no trial to answer yet.')
    // This is an order because the last answer mutes the jammer.
    this.#order(({ search }) => search!.answer(stillJammed))
  }

  endJamSearch(): void {
    this.#act((leader) => (leader.search = undefined))
  }

  mute(member: number): void {
    this.#order(({ roster }) => (roster.requireSeated(member).record.muted = true))
  }

  /** Lifts the host's mute. A microphone that its owner has closed stays closed. */
  unmute(member: number): void {
    this.#order(({ roster }) => {
      const { record } = roster.requireSeated(member)
      if (record.audience) throw new UserError('state', 'Someone in the audience has to be invited to speak.')
      record.muted = false
    })
  }

  /** Mutes everyone but the leader, including those who are away for a moment. */
  muteAll(): void {
    this.#order(({ roster }) =>
      roster.records.forEach((record) => (record.muted = record !== roster.leader?.record)),
    )
  }

  unmuteAll(): void {
    this.#order(({ roster }) => roster.records.forEach((record) => (record.muted = record.audience ?? false)))
  }

  setMuteOnEntry(on: boolean): void {
    this.#order(({ admissions }) => (admissions.rules.muteOnEntry = on))
  }

  /** The audience only listens, and only to the main room. It needs no masks, but the server knows who is in it. */
  setAudience(member: number, on: boolean): void {
    this.#order((leader) => {
      const seated = leader.roster.requireSeated(member)
      this.#checkAudience(on)
      if (on && (seated.leads || seated.host))
        throw new UserError('state', 'Neither the host nor whoever leads can be in the audience.')
      const capacity = leader.capacity(leader.breakouts.roomSlots)
      if (!on && seated.record.audience && leader.roster.speakerCount >= capacity)
        throw new UserError('limit', `The encryption's noise allows at most ${capacity} speakers.`)
      leader.orders.setAudience(seated, on)
    })
  }

  setAudienceOnEntry(on: boolean): void {
    this.#checkAudience(on)
    this.#order(({ admissions }) => (admissions.rules.audienceOnEntry = on))
  }

  /** Gives everyone a mailbox, or ends all calls. `method` is for experiments; the default is the cheapest. */
  setPrivateLines(on: boolean, method?: RetrievalMethod): void {
    this.#order((leader) => leader.feature(LineLeader).setOn(on, method))
  }

  /** Shows everyone the question and the roll, and opens the voting. Follow `view.polls`. */
  startPoll(plan: PollPlan): void {
    this.#act((leader) => leader.feature(PollsLeader).start(plan))
  }

  /** Every voter's client then casts its ballots, and the trustees count them. */
  closePoll(): void {
    this.#act((leader) => leader.feature(PollsLeader).running.close())
  }

  /** The count then waits for every missing ballot, until `countBallots`. Otherwise it waits for 15 s. */
  waitForBallots(): void {
    this.#act((leader) => leader.feature(PollsLeader).running.waitForBallots())
  }

  /** Goes on without the ballots that are still missing. */
  countBallots(): void {
    this.#act((leader) => leader.feature(PollsLeader).running.countBallots())
  }

  cancelPoll(): void {
    this.#act((leader) => leader.feature(PollsLeader).cancel())
  }

  lowerHand(member: number): void {
    this.#clear(member, 'hand')
  }

  dismissHelp(member: number): void {
    this.#clear(member, 'help')
  }

  /** Returns the new room's number. */
  addRoom(name?: string): number {
    return this.#order(({ breakouts, settings }) => {
      if (settings.switchboard) throw new UserError('state', 'A switchboard has no rooms.')
      if (!hasRooms(settings.suite))
        throw new UserError('state', `The suite ${settings.suite} has no breakout rooms.`)
      if (breakouts.open) this.#checkCapacity(Math.min(LIMITS.rooms, breakouts.names.length + 1))
      return breakouts.add(name)
    })
  }

  renameRoom(room: number, name: string): void {
    this.#order(({ breakouts }) => breakouts.rename(room, name))
  }

  /** Works only while the rooms are closed. Later rooms are renumbered. */
  removeRoom(room: number): void {
    this.#order(({ breakouts }) => breakouts.remove(room))
  }

  /** While the rooms are closed, this changes only the plan. */
  move(member: number, room: number): void {
    this.#order(({ breakouts }) => breakouts.assign(member, room))
  }

  /** Spreads all but the leader evenly over the rooms, at random. With `bots: false`, bots stay put. */
  shuffle({ bots = true }: { bots?: boolean } = {}): void {
    this.#order(({ breakouts }) => breakouts.shuffle(bots))
  }

  openRooms(): void {
    this.#order((leader) => {
      this.#checkCapacity(leader.breakouts.names.length)
      leader.breakouts.start()
      leader.roomsRefused = undefined
    })
  }

  closeRooms(): void {
    this.#order(({ breakouts }) => breakouts.close())
  }

  /** Moves the leader, who then stops speaking to all rooms. That room's requests for help are cleared. */
  visit(room: number = MAIN_ROOM): void {
    this.#order(({ breakouts, roster }) => {
      if (roster.leader) breakouts.assign(roster.leader.record.member, room)
      for (const { record, cleared, status } of roster.present)
        if (record.room === room) cleared.help = status.help
    })
  }

  /** The leader is then heard in every room, and still hears only their own. */
  speakToAll(on: boolean): void {
    this.#act(({ breakouts }) => (breakouts.speakingToAll = on && breakouts.open))
  }

  /** Closes the open rooms after that many minutes. With no argument, it cancels the timer. */
  setTimer(minutes?: number): void {
    this.#order(({ breakouts }) => {
      if (minutes !== undefined && !(minutes > 0 && minutes <= LIMITS.timerMinutes)) {
        throw new UserError(
          'limit',
          `A timer can run for at most ${LIMITS.timerMinutes} minutes, and must be more than none.`,
        )
      }
      if (minutes && !breakouts.open)
        throw new UserError('state', 'Open the rooms before setting their timer.')
      breakouts.closesAt = minutes && this.#options.date() + 60_000 * minutes
    })
  }

  /** Ends the meeting for everyone. It is tried again until the server has done so. */
  end(): void {
    this.#act((leader) => leader.orders.end())
  }

  get #leader(): Leader {
    const leader = this.#options.leader()
    if (!leader) throw new UserError('state', 'You are not leading this meeting now.')
    return leader
  }

  #clear(member: number, signal: 'hand' | 'help'): void {
    this.#act(({ roster }) => {
      const { cleared, status } = roster.requireSeated(member)
      cleared[signal] = status[signal]
    })
  }

  #checkAudience(wanted: boolean): void {
    const { suite } = this.#leader.settings
    if (wanted && isClassic(suite)) throw new UserError('state', `The suite ${suite} has no audience.`)
  }

  #checkCapacity(rooms: number): void {
    const capacity = this.#leader.capacity(roomSlotsFor(rooms))
    if (this.#leader.roster.speakerCount <= capacity) return
    throw new UserError(
      'limit',
      `With breakout rooms, the encryption's noise allows at most ${capacity} people.`,
    )
  }

  /** For a change to the stored state, which the next leader must know and a snapshot must confirm. */
  #order<T>(change: (leader: Leader) => T): T {
    return this.#act((leader) => leader.orders.apply(() => change(leader)))
  }

  /** For an action that changes nothing that is stored. */
  #act<T>(change: (leader: Leader) => T): T {
    const result = change(this.#leader)
    this.#leader.reconcile()
    this.#options.changed()
    return result
  }
}
