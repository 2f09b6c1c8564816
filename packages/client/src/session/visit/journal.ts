import { CalendarDate, LIMITS, list, MemberId } from '@sotto/protocol'
import { z } from 'zod'
import type { Attendance } from '../attendance.ts'

/** An absence or a loss of the quorum that is shorter than this, as in a reload, is not recorded. */
const GRACE_MS = 15_000

const event = <const Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type>; date: typeof CalendarDate } & Shape> =>
  z.object({ type: z.literal(type), date: CalendarDate, ...shape })

const name = z.string()
const Count = z.object({ present: z.number(), total: z.number(), quorum: z.number().optional() })

export const JournalEvent = z.discriminatedUnion('type', [
  event('joined', { name }),
  event('left', { name }),
  event('renamed', { name, formerName: name }),
  /** `room` is the name of the one room that it was pinned for. */
  event('pinned', { text: z.string(), room: name.optional() }),
  event('quorum', { reached: z.boolean(), ...Count.shape }),
  /** This device had no news of the meeting from `date` until `until`. */
  event('gap', { until: CalendarDate }),
  event('missed-chat', {}),
])
export type JournalEvent = z.infer<typeof JournalEvent>

/** What one device has seen of one sitting. Dates are by its own clock. It is stored, so it must stay readable. */
export const Journal = z.object({
  version: z.literal(1),
  title: z.string().optional(),
  agenda: z.string().optional(),
  /** The first and the latest news of the meeting. The second is rounded up, so that it seldom changes. */
  from: CalendarDate,
  until: CalendarDate,
  ended: z.boolean(),
  events: list(JournalEvent, LIMITS.journalEvents),
  /** Whether events were left out, for passing the limit. */
  isCut: z.boolean(),
  present: z.array(z.object({ member: MemberId, name, joinedAs: name, goneAt: CalendarDate.optional() })),
  /** The roll when most of it was present. Only a chair has it. */
  roll: Count.extend({
    entries: z.array(z.object({ name, weight: z.number(), proxy: name.optional(), present: z.boolean() })),
  }).optional(),
})
export type Journal = z.infer<typeof Journal>

export interface Observation extends Pick<Journal, 'title' | 'agenda'> {
  /** The name is missing until it is known. */
  people: { member: number; name: string | undefined; joinedAs: string | undefined }[]
  pins: { text: string; room: string | undefined }[]
  attendance: Attendance | undefined
}

const CLOCK_STEP_MS = 5000
/** A meeting that nobody ended is taken to be over after this long. */
const NEW_SITTING_MS = 6 * 3_600_000

/** Keeps the journal from which the minutes are made. */
export class JournalKeeper {
  /** Replaced at each change. It is missing until the first snapshot. */
  journal: Journal | undefined
  #quorumLostAt: number | undefined

  constructor(earlier: Journal | undefined, date: number) {
    this.journal = earlier && !earlier.ended && date - earlier.until < NEW_SITTING_MS ? earlier : undefined
  }

  observe(seen: Observation, now: number): void {
    const date = Math.floor(now)
    const until = date - (date % CLOCK_STEP_MS) + CLOCK_STEP_MS
    this.journal ??= { version: 1, from: date, until, ended: false, events: [], isCut: false, present: [] }
    if (date - this.journal.until > GRACE_MS)
      this.#add({ type: 'gap', date: this.journal.until, until: date })
    const { title = this.journal.title, agenda = this.journal.agenda } = seen
    if (until !== this.journal.until || title !== this.journal.title || agenda !== this.journal.agenda)
      this.#change({ until, title, agenda })
    this.#observePeople(seen.people, date)
    for (const { text, room } of seen.pins)
      if (!this.journal.events.some((one) => one.type === 'pinned' && one.text === text && one.room === room))
        this.#add({ type: 'pinned', date, text, room })
    if (seen.attendance) this.#observeRoll(seen.attendance, date)
  }

  noteMissedChat(date: number): void {
    const last = this.journal?.events.at(-1)
    if (this.journal && !(last?.type === 'missed-chat' && date - last.date < GRACE_MS))
      this.#add({ type: 'missed-chat', date: Math.floor(date) })
  }

  end(date: number): void {
    if (this.journal) this.#change({ until: Math.floor(date), ended: true })
  }

  #observePeople(people: Observation['people'], date: number): void {
    const before = this.journal!.present
    const now = new Map(people.map((person) => [person.member, person]))
    const events: JournalEvent[] = []
    const present = before.flatMap((known) => {
      const { name: newName = known.name, joinedAs = known.joinedAs } = now.get(known.member) ?? {}
      const isHere = now.has(known.member) && joinedAs === known.joinedAs
      const { goneAt = date } = known
      if (!isHere && (now.has(known.member) || date - goneAt >= GRACE_MS)) {
        events.push({ type: 'left', date: goneAt, name: known.name })
        return []
      }
      if (!isHere) return known.goneAt ? known : { ...known, goneAt }
      now.delete(known.member)
      if (newName !== known.name)
        events.push({ type: 'renamed', date, name: newName, formerName: known.name })
      return newName === known.name && !known.goneAt ? known : { ...known, name: newName, goneAt: undefined }
    })
    for (const { member, name: newcomer, joinedAs } of now.values()) {
      if (!newcomer) continue
      present.push({ member, name: newcomer, joinedAs: joinedAs ?? newcomer })
      events.push({ type: 'joined', date, name: newcomer })
    }
    if (present.length !== before.length || present.some((one, i) => one !== before[i]))
      this.#change({ present })
    if (events.length > 0) this.#add(...events)
  }

  #observeRoll({ entries, present, total, quorum, hasQuorum }: Attendance, date: number): void {
    const { roll, events } = this.journal!
    if (!roll || present > roll.present || total !== roll.total || quorum !== roll.quorum) {
      const rows = entries.map((entry) => ({
        name: entry.name,
        weight: entry.weight,
        proxy: entry.present === 'proxy' ? entry.proxy : undefined,
        present: entry.present !== undefined,
      }))
      this.#change({ roll: { present, total, quorum, entries: rows } })
    }
    const had = events.findLast((one) => one.type === 'quorum')?.reached ?? false
    this.#quorumLostAt = had && hasQuorum === false ? (this.#quorumLostAt ?? date) : undefined
    const changedAt = hasQuorum && !had ? date : this.#quorumLostAt
    if (changedAt !== undefined && (hasQuorum || date - changedAt >= GRACE_MS))
      this.#add({ type: 'quorum', date: changedAt, reached: !had, present, total, quorum })
  }

  #add(...added: JournalEvent[]): void {
    const { events, isCut } = this.journal!
    if (isCut) return
    const all = [...events, ...added]
    this.#change({ events: all.slice(0, LIMITS.journalEvents), isCut: all.length > LIMITS.journalEvents })
  }

  #change(change: Partial<Journal>): void {
    this.journal = { ...this.journal!, ...change }
  }
}
