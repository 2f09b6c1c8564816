import { type KeyDelivery, unpackRoster } from '@sotto/protocol'
import { keyIdOf } from '../../simulation/plaintext-suite.ts'
import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { Admission, AudioKey, PublishedSnapshot } from '../ground-truth.ts'
import { InvariantCheck, type SentFrame } from './invariant-check.ts'

/**
 * Checks that a member with every frame can open only their own room, while they are in it: all speech has a pad,
 * no pad serves twice, a room's key goes only to people of one room, and nobody gets a key that has been used.
 */
export class RoomSecrecyCheck extends InvariantCheck {
  protected readonly invariant = 'secrecy'
  readonly #pads = new Set<string>()
  readonly #usedKeys = new Set<number>()
  /** For each generation that no snapshot has yet shown, who was given each room's key. */
  readonly #unshown = new Map<AudioKey, Map<number, Admission[]>>()

  override sent(tab: SimulatedTab, { pad, silent }: SentFrame): void {
    if (!pad) return silent ? undefined : this.violate(`${tab.name} spoke with no pad`)
    const id = `${pad.keyId} ${pad.place} ${pad.tick}`
    if (this.#pads.has(id)) this.violate(`${tab.name} used the pad of tick ${pad.tick} twice`)
    this.#pads.add(id)
    this.#usedKeys.add(pad.keyId)
    this.count('pads')
  }

  override keyDelivered(key: AudioKey, admission: Admission, { rooms }: KeyDelivery): void {
    const id = keyIdOf(rooms!.roomKey!)
    if (this.#usedKeys.has(id))
      this.violate(`${admission.person.name} was given a room's key after its first use`)
    const holders = this.#unshown.get(key) ?? new Map<number, Admission[]>()
    this.#unshown.set(key, holders.set(id, [...(holders.get(id) ?? []), admission]))
  }

  override published({ key, snapshot }: PublishedSnapshot): void {
    const roster = unpackRoster(snapshot.roster)
    for (const holders of this.#unshown.get(key)?.values() ?? []) {
      const entries = roster.filter(({ member }) => holders.some((holder) => holder.member === member))
      const isShared = (room: number): boolean =>
        entries.every((entry) => [entry.room, entry.nextRoom].includes(room))
      if (
        entries.length < holders.length ||
        !entries.some(({ room, nextRoom }) => isShared(room) || isShared(nextRoom))
      )
        this.violate(`${namesOf(holders)} hold one room's key, and no screen shows them in one room`)
      if (snapshot.rooms > 0) this.count('keys of rooms')
    }
    this.#unshown.delete(key)
  }
}

const namesOf = (holders: { person: SimulatedPerson }[]): string =>
  holders.map(({ person }) => person.name).join(', ')
