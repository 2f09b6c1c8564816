const MAIN_ROOM = 0

/** What the reference model knows about one person. */
export class ModelPerson {
  readonly name: string
  role: 'host' | 'co-host' | 'guest' = 'guest'
  /** `knocking` lasts until somebody leads. */
  presence: 'out' | 'knocking' | 'waiting' | 'in' = 'out'
  /** Which invite link they joined by. The first is 0. */
  link = 0
  known = false
  removed = false
  selfMuted = false
  hostMuted = false
  /** Their room in the plan, which counts only while the rooms are open. */
  room = MAIN_ROOM

  constructor(name: string) {
    this.name = name
  }
}

/** Says who should hear whom. Everything takes effect at once, with no keys, masks or connections. */
export class ReferenceModel {
  readonly people: ModelPerson[]
  waitingRoom = true
  muteOnEntry = false
  locked = false
  /** The host found the lock on as they began a sitting, so strangers wait. */
  lockIsOld = false
  link = 0
  rooms = 0
  roomsOpen = false
  /** Undefined while the last leader is away or reconnecting. */
  leader: ModelPerson | undefined
  speaksToAll: ModelPerson | undefined

  /** The first is the host. */
  constructor(names: readonly string[]) {
    this.people = names.map((name) => new ModelPerson(name))
    Object.assign(this.host, { role: 'host', known: true })
  }

  get host(): ModelPerson {
    return this.people[0]!
  }

  who(...presences: ModelPerson['presence'][]): ModelPerson[] {
    return this.people.filter(({ presence }) => presences.includes(presence))
  }

  together(a: ModelPerson, b: ModelPerson): boolean {
    return !this.roomsOpen || a.room === b.room
  }

  hears(listener: ModelPerson, speaker: ModelPerson): boolean {
    if (listener === speaker || listener.presence !== 'in' || speaker.presence !== 'in') return false
    if (speaker.selfMuted || speaker.hostMuted) return false
    return this.together(listener, speaker) || speaker === this.speaksToAll
  }

  /** Whenever someone takes or resumes the lead, those who are not yet admitted knock again. */
  lead(leader: ModelPerson): void {
    this.leader = leader
    leader.hostMuted = false
    if (this.speaksToAll !== leader) this.speaksToAll = undefined
    for (const person of this.who('knocking', 'waiting')) this.knock(person)
  }

  knock(person: ModelPerson): void {
    if (!this.leader) person.presence = 'knocking'
    else if (person.known) person.presence = person.removed ? 'out' : 'in'
    else if (person.link !== this.link || (this.locked && !this.lockIsOld)) person.presence = 'out'
    else if (this.waitingRoom || this.locked) person.presence = 'waiting'
    else this.admit(person)
  }

  admit(person: ModelPerson): void {
    person.presence = 'in'
    person.known = true
    person.hostMuted = this.muteOnEntry
  }

  disconnect(person: ModelPerson): void {
    if (person === this.leader) this.leader = undefined
  }

  /** They are out of the meeting, but their tab stays open. */
  dropOut(person: ModelPerson): void {
    this.disconnect(person)
    person.presence = 'out'
  }

  leave(person: ModelPerson): void {
    this.dropOut(person)
    if (person === this.speaksToAll) this.speaksToAll = undefined
  }

  remove(person: ModelPerson): void {
    this.leave(person)
    person.role = 'guest'
    person.removed = this.waitingRoom = true
  }

  replaceLink(): void {
    this.link++
    for (const person of this.who('waiting')) this.leave(person)
  }

  setWaitingRoom(on: boolean): void {
    this.waitingRoom = on
    if (!on && !this.locked) for (const person of this.who('waiting')) this.admit(person)
  }

  muteAll(on: boolean): void {
    for (const person of this.people) person.hostMuted = on && person !== this.leader && person !== this.host
  }

  openRooms(): void {
    this.roomsOpen = true
    for (const person of this.who('out')) person.room = MAIN_ROOM
  }

  closeRooms(): void {
    this.roomsOpen = false
    this.speaksToAll = undefined
    this.leader!.room = MAIN_ROOM
  }
}
