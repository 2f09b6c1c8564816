import {
  type Documents,
  hasRooms,
  type Invite,
  isClassic,
  LIMITS,
  type MeetingDetails,
  randomId,
  type RetrievalMethod,
  roomSlotsFor,
  t,
  UserError,
} from '@sotto/protocol'
import { Chair } from './chair.ts'
import { LineLeader, PollsLeader, type PollPlan } from './features/features.ts'
import { describeHost, type HostView } from './host-view.ts'
import { type PersonalLink, personalLinksFor } from './papers/invitation.ts'
import { checkedDetails, checkedRoll, checkedText, type RollRow, withNewPasses } from './session/documents.ts'
import { carryOut } from './session/leader/carry-out.ts'
import { JammerSearch } from './session/leader/jammer-search.ts'
import type { Leader } from './session/leader/leader.ts'
import { inviteIn } from './session/records.ts'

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
export class Host extends Chair {
  readonly #options: HostOptions

  constructor(options: HostOptions) {
    super({
      give: (order) => this.#act((leader) => carryOut(leader, order)),
      view: () => this.view,
      nextSpeaker: () => this.#leader.speakers.published.queue[0],
    })
    this.#options = options
  }

  override get view(): HostView {
    return describeHost(this.#leader, this.#options.invite, this.#options.now())
  }

  /** With it off, anyone who has the link enters at once. So do those who were waiting. */
  setWaitingRoom(on: boolean): void {
    this.#order(({ admissions }) => {
      admissions.rules.waitingRoom = on
      if (!on) admissions.admitThoseWhoMayWalkIn()
    })
  }

  /** Nobody new can knock. Those who were let in can still come back, and those who wait can be admitted. */
  setLocked(on: boolean): void {
    this.#order(({ admissions }) => {
      admissions.rules.locked = on
      admissions.lockIsOld = false
    })
  }

  /** The old link then works only for those who were let in by it. */
  replaceLink(): void {
    this.#write(({ admissions, roster, documents: { roll } }) => {
      admissions.replaceLink()
      return roll ? { roll: withNewPasses(roll, roster.records) } : {}
    })
  }

  /** The title and the time go into the invite link, and to those who wait. Members get the agenda too. */
  setDetails(details: MeetingDetails): void {
    this.#write(() => ({ details: checkedDetails(details) }))
  }

  /** Replaces the roll, and adds the rooms that it names. The quorum is a weight. */
  setRoll(rows: readonly RollRow[], quorum?: number): void {
    this.#write(({ documents, breakouts, settings }) => {
      const { roll, rooms } = checkedRoll(rows, quorum, {
        roll: documents.roll,
        rooms: breakouts.names,
        settings,
      })
      if (breakouts.open && rooms.length > breakouts.names.length) this.#checkCapacity(rooms.length)
      breakouts.setNames(rooms)
      return { roll }
    })
  }

  personalLinks(): PersonalLink[] {
    const { state, documents } = this.#leader
    return personalLinksFor(inviteIn(state, this.#options.invite), documents)
  }

  /** Everyone in the waiting room reads it. An empty text removes it. */
  setDoorMessage(text: string): void {
    this.#write(() => ({ doorMessage: checkedText('door', text) ?? '' }))
  }

  /** Shows a text to everyone, or to whoever is in that room, until `unpin`. Returns its id. */
  pin(text: string, room?: number): number {
    const [id, clean] = [randomId(), checkedText('pin', text)]
    if (!clean) throw new UserError('invalid', t('Write the text to pin.'))
    this.#write(({ documents: { pins = [] }, breakouts }) => {
      if (room !== undefined) breakouts.checkExists(room)
      if (pins.length >= LIMITS.pins)
        throw new UserError('limit', t('At most {most} texts can be pinned at once.', { most: LIMITS.pins }))
      return { pins: [...pins, { id, text: clean, room }] }
    })
    return id
  }

  unpin(id: number): void {
    this.#write(({ documents }) => ({ pins: documents.pins?.filter((pin) => pin.id !== id) }))
  }

  /** Hands the lead to a co-host, or to the host. The host makes any other member a co-host first. */
  handOver(member: number): void {
    const seated = this.#leader.roster.requireSeated(member)
    if (seated.leads) throw new UserError('state', t('You are leading already.'))
    if (!this.#leader.isChair(seated)) this.appoint(member)
    this.#act(({ leadOffer }) => leadOffer.make(seated))
  }

  /** Removes a member, present or not: changes the key, turns the waiting room on, and revokes a co-host. */
  remove(member: number): void {
    this.#order((leader) => {
      const record = leader.roster.requireRecord(member)
      if (record.signingKey === leader.trust.hostKey || record === leader.roster.leader?.record)
        throw new UserError('state', t('Neither the host nor whoever leads can be removed.'))
      leader.orders.remove(record)
    })
  }

  /** Makes a member a co-host, who takes over when the leader is away. */
  appoint(member: number, hours: number = CO_HOST_HOURS): void {
    this.#order((leader) => {
      const { record, host } = leader.roster.requireSeated(member)
      if (host) throw new UserError('state', t('The host needs no certificate.'))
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
          t('This meeting has no mute masks, so a jammer cannot be silenced. Move or remove people.'),
        )
      if (isClassic(settings.suite))
        throw new UserError(
          'state',
          t(
            'In the suite {suite}, a mute does not stop garbage, so it cannot show who sends it. Remove people instead.',
            { suite: settings.suite },
          ),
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
      throw new UserError('state', t('There is no trial to answer yet.'))
    // This is an order because the last answer mutes the jammer.
    this.#order(({ search }) => search!.answer(stillJammed))
  }

  endJamSearch(): void {
    this.#act((leader) => (leader.search = undefined))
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
        throw new UserError('state', t('Neither the host nor whoever leads can be in the audience.'))
      const capacity = leader.capacity(leader.breakouts.roomSlots)
      if (!on && seated.record.audience && leader.roster.speakerCount >= capacity)
        throw new UserError(
          'limit',
          t("The encryption's noise allows at most {capacity} speakers.", { capacity }),
        )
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
    if (this.#leader.snapshots.hidesRooms)
      throw new UserError(
        'state',
        t('A poll shows its roll to everyone, so it cannot begin while guests see only their own room.'),
      )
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

  /** Returns the new room's number. */
  addRoom(name?: string): number {
    return this.#order(({ breakouts, settings }) => {
      if (settings.switchboard) throw new UserError('state', t('A switchboard has no rooms.'))
      if (!hasRooms(settings.suite))
        throw new UserError('state', t('The suite {suite} has no breakout rooms.', { suite: settings.suite }))
      if (breakouts.open) this.#checkCapacity(Math.min(LIMITS.rooms, breakouts.names.length + 1))
      return breakouts.add(name)
    })
  }

  renameRoom(room: number, name: string): void {
    this.#write(({ breakouts, documents: { roll } }) => {
      const inRoom = new Set(roll?.entries.filter((entry) => breakouts.find(entry.room) === room))
      breakouts.rename(room, name)
      if (!roll || inRoom.size === 0) return {}
      const renamed = breakouts.names[room - 1]
      return {
        roll: {
          ...roll,
          entries: roll.entries.map((one) => (inRoom.has(one) ? { ...one, room: renamed } : one)),
        },
      }
    })
  }

  /** Works only while the rooms are closed. Later rooms are renumbered, and its pinned texts go with it. */
  removeRoom(room: number): void {
    this.#write(({ breakouts, documents }) => {
      breakouts.remove(room)
      const others = documents.pins?.filter((pin) => pin.room !== room)
      return {
        pins: others?.map((pin) =>
          pin.room! > room ? { ...pin, id: randomId(), room: pin.room! - 1 } : pin,
        ),
      }
    })
  }

  /** Spreads all but the leader evenly over the rooms, at random. With `bots: false`, bots stay put. */
  shuffle({ bots = true }: { bots?: boolean } = {}): void {
    this.#order(({ breakouts }) => breakouts.shuffle(bots))
  }

  /** While rooms are open, guests are then told only who is in their own room, and who the chairs are. */
  setPrivateRooms(on: boolean): void {
    this.#order(({ breakouts, roster }) => {
      const most = LIMITS.privateRoomsPeople
      if (on && roster.present.length > most)
        throw new UserError(
          'limit',
          t('Rooms can be hidden in a meeting of at most {most} people.', { most }),
        )
      if (on && breakouts.open) this.#checkNoPoll()
      breakouts.isPrivate = on
    })
  }

  openRooms(): void {
    this.#order((leader) => {
      this.#checkCapacity(leader.breakouts.names.length)
      if (leader.breakouts.isPrivate) this.#checkNoPoll()
      leader.breakouts.start()
      leader.roomsRefused = undefined
    })
  }

  closeRooms(): void {
    this.#order(({ breakouts }) => breakouts.close())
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
          t('A timer can run for at most {most} minutes, and must be more than none.', {
            most: LIMITS.timerMinutes,
          }),
        )
      }
      if (minutes && !breakouts.open)
        throw new UserError('state', t('Open the rooms before setting their timer.'))
      breakouts.closesAt = minutes && this.#options.date() + 60_000 * minutes
    })
  }

  /** Ends the meeting for everyone. It is tried again until the server has done so. */
  end(): void {
    this.#act((leader) => leader.orders.end())
  }

  get #leader(): Leader {
    const leader = this.#options.leader()
    if (!leader) throw new UserError('state', t('You are not leading this meeting now.'))
    return leader
  }

  #checkAudience(wanted: boolean): void {
    const { suite } = this.#leader.settings
    if (wanted && isClassic(suite))
      throw new UserError('state', t('The suite {suite} has no audience.', { suite }))
  }

  #checkNoPoll(): void {
    if (this.#leader.feature(PollsLeader).snapshotFields.poll)
      throw new UserError('state', t('A poll shows its roll to everyone. Hide the rooms once it is over.'))
  }

  #checkCapacity(rooms: number): void {
    const capacity = this.#leader.capacity(roomSlotsFor(rooms))
    if (this.#leader.roster.speakerCount <= capacity) return
    throw new UserError(
      'limit',
      t("With breakout rooms, the encryption's noise allows at most {capacity} people.", { capacity }),
    )
  }

  #write(change: (leader: Leader) => Documents): void {
    this.#order((leader) => leader.write(change(leader)))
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
