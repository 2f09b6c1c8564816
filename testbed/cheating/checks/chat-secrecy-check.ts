import { ChatRatchet } from '@sotto/client/testing'
import type { SnapshotNote } from '@sotto/protocol'
import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { Admission, AudioKey, PublishedSnapshot } from '../ground-truth.ts'
import { InvariantCheck } from './invariant-check.ts'
import { rosterEntryOf, warnsOf } from './screen-readings.ts'

type ChatNote = Extract<SnapshotNote, { type: 'chat' }>

interface Written {
  writer: SimulatedTab
  /** Those who must not be able to read it, and how the writer's screen showed them. */
  excluded: Map<SimulatedPerson, 'removed' | 'absent' | 'in another room'>
}

/**
 * Checks that a chat message can be read only by those whom its writer's screen showed or warned of. It
 * really tries each person's keys on each message.
 */
export class ChatSecrecyCheck extends InvariantCheck {
  protected readonly invariant = 'secrecy'
  /** Keyed by the message's text, which is unique. */
  readonly #written = new Map<string, Written>()
  readonly #published = new Map<AudioKey, ChatNote[]>()

  /** Call just before the message is written. */
  writes(writer: SimulatedTab, text: string, to: 'room' | 'all'): void {
    const { me, rooms } = writer.screen
    const excluded: Written['excluded'] = new Map()
    for (const person of this.meeting.people) {
      const entry = rosterEntryOf(writer, person)
      if (person === writer.person) continue
      if (entry && to === 'room' && rooms.length > 0 && entry.room !== me?.room)
        excluded.set(person, 'in another room')
      if (warnsOf(writer, person)) continue
      if (this.meeting.truth.knowsRemoved(writer, person)) excluded.set(person, 'removed')
      else if (!entry) excluded.set(person, 'absent')
    }
    this.#written.set(text, { writer, excluded })
  }

  override published({ key, snapshot }: PublishedSnapshot): void {
    const notes = snapshot.notes.filter((note) => note.type === 'chat')
    if (notes.length === 0) return
    this.#published.set(key, [...(this.#published.get(key) ?? []), ...notes])
    for (const person of new Set([...key.holders].map((holder) => holder.person)))
      this.#tryToRead(key, person, notes)
  }

  override keyDelivered(key: AudioKey, { person }: Admission): void {
    this.#tryToRead(key, person, this.#published.get(key) ?? [])
  }

  #tryToRead(key: AudioKey, person: SimulatedPerson, notes: readonly ChatNote[]): void {
    for (const note of notes) {
      const text = openWith(this.meeting.truth.admissionsOf(person), note)
      this.count(`messages that a holder of the snapshot ${text ? 'could' : 'could not'} read`)
      const written = this.#written.get(text ?? '')
      const shownAs = written?.excluded.get(person)
      // Every message passes through the leader, who is trusted until removed.
      if (!shownAs || (person === key.maker.person && shownAs !== 'removed')) continue
      this.violate(
        `${person.name} can read "${text!.slice(0, 12)}" by ${written!.writer.name}, whose screen showed them as ${shownAs}`,
      )
    }
  }
}

function openWith(admissions: readonly Admission[], { body, shownBy }: ChatNote): string | undefined {
  const roomKeys = admissions.flatMap((admission) => admission.roomKeys)
  for (const chatKey of admissions.flatMap(({ chatKeys }) => chatKeys).toReversed()) {
    const ratchet = new ChatRatchet()
    ratchet.resumeFrom(chatKey)
    ratchet.advance(shownBy)
    const opened = ratchet.open(body, shownBy, roomKeys)
    if (opened) return opened.text
  }
  return undefined
}
