// What a reload must not lose, beside a person's keys: the chat, and the journal from which minutes are made.
import { bytesToHex } from '@noble/hashes/utils.js'
import { Conversation, Journal, type Participant, type Profile } from '@sotto/client'
import { storedKeys, type StoredValue, storedValue } from './stored-value.ts'

/** A host's browser keeps the journals of this many sittings of each meeting. */
const JOURNALS_KEPT = 5

const prefixOf = (meeting: Uint8Array): string => `sotto.journal.${bytesToHex(meeting)}.`
const hostJournalAt = (key: string): StoredValue<Journal> => storedValue('localStorage', key, Journal)
const journalKeysOf = (meeting: Uint8Array): string[] => storedKeys(prefixOf(meeting)).sort().reverse()

/** The newest first. */
export const hostJournalsOf = (meeting: Uint8Array): Journal[] =>
  journalKeysOf(meeting).flatMap((key) => hostJournalAt(key).read() ?? [])

export function forgetJournals(meeting: Uint8Array, kept = 0): void {
  for (const key of journalKeysOf(meeting).slice(kept)) hostJournalAt(key).remove()
}

/** The chat lasts as long as the tab, and so does a guest's journal. A host's outlasts it. */
export class VisitMemory {
  readonly #meeting: Uint8Array
  readonly #isHost: boolean
  readonly #conversation: StoredValue<Conversation>
  #journal: StoredValue<Journal> | undefined
  #saved: Pick<Profile, 'conversation' | 'journal'> = {}

  constructor(meeting: Uint8Array, isHost: boolean) {
    const id = bytesToHex(meeting)
    this.#meeting = meeting
    this.#isHost = isHost
    this.#conversation = storedValue('sessionStorage', `sotto.conversation.${id}`, Conversation)
    if (!isHost) this.#journal = storedValue('sessionStorage', `sotto.journal.${id}`, Journal)
  }

  read(): Pick<Profile, 'conversation' | 'journal'> {
    const journal = this.#isHost ? hostJournalsOf(this.#meeting)[0] : this.#journal!.read()
    return { conversation: this.#conversation.read(), journal }
  }

  save({ conversation, journal, view }: Participant): void {
    const isOver = ['left', 'ended', 'removed', 'replaced'].includes(view.ending?.reason ?? '')
    if (isOver) this.#conversation.remove()
    const before = this.#saved
    if (conversation === before.conversation && journal === before.journal) return
    this.#saved = { conversation, journal }
    if (journal && !this.#journal) {
      this.#journal = hostJournalAt(prefixOf(this.#meeting) + journal.from)
      this.#journal.write(journal)
      forgetJournals(this.#meeting, JOURNALS_KEPT)
    }
    // An older copy would bring back a hand that was lowered, and hide that messages were lost.
    if (!isOver && !this.#conversation.write(conversation)) this.#conversation.remove()
    if (journal) this.#journal!.write(journal)
  }
}
