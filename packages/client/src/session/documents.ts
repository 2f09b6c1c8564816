// Checks what a host writes, and refuses it with the limit that it passes.
import { bytesToHex, randomBytes } from '@noble/curves/utils.js'
import {
  CalendarDate,
  foldName,
  hasRooms,
  LIMITS,
  type MeetingDetails,
  nameProblem,
  PASS_BYTES,
  phrase,
  type Roll,
  type RollPerson,
  sanitizeMultiline,
  sanitizeSingleLine,
  type Settings,
  showsNothing,
  t,
  UserError,
} from '@sotto/protocol'

const TEXTS = {
  title: [LIMITS.titleLength, sanitizeSingleLine, phrase('A title can have at most {most} characters.')],
  agenda: [LIMITS.pinLength, sanitizeMultiline, phrase('An agenda can have at most {most} characters.')],
  pin: [LIMITS.pinLength, sanitizeMultiline, phrase('A pinned text can have at most {most} characters.')],
  door: [
    LIMITS.doorMessageLength,
    sanitizeSingleLine,
    phrase('A message to those who wait can have at most {most} characters.'),
  ],
} as const

/** Returns undefined if the text is empty. */
export function checkedText(kind: keyof typeof TEXTS, text: string | undefined): string | undefined {
  const [most, sanitize, tooLong] = TEXTS[kind]
  const clean = sanitize(text ?? '')
  if (clean.length > most) throw new UserError('limit', t(tooLong, { most }))
  return clean || undefined
}

export function checkedName(name: string): string {
  const problem = nameProblem(name)
  if (problem) throw new UserError('invalid', problem)
  return sanitizeSingleLine(name)
}

export function checkedDetails({ title, startsAt, agenda }: MeetingDetails): MeetingDetails {
  if (!CalendarDate.optional().safeParse(startsAt).success)
    throw new UserError('invalid', t('The meeting’s time is not a date from 1970 to 9000.'))
  return { title: checkedText('title', title), startsAt, agenda: checkedText('agenda', agenda) }
}

/** What screens call the main room, and all rooms together. */
const RESERVED_ROOM_NAMES = [phrase('Main room'), phrase('Everyone')]

export const isReservedRoomName = (name: string): boolean =>
  RESERVED_ROOM_NAMES.flatMap((one) => [one, t(one)]).some((one) => foldName(one) === foldName(name))

export interface RollRow extends Omit<RollPerson, 'pass' | 'weight'> {
  /** By default 1. */
  weight?: number
}

/** Takes the rows of a roll one at a time, since some rules depend on the rows before. */
export class RollChecker {
  readonly rows: Omit<RollPerson, 'pass'>[] = []
  /** The meeting's rooms, and then those that the rows add. */
  readonly rooms: string[]
  readonly #names = new Set<string>()
  #weight = 0

  constructor(rooms: readonly string[] = []) {
    this.rooms = [...rooms]
  }

  /** Throws a UserError, and keeps nothing of the row. */
  add(row: RollRow): void {
    const { weight = 1 } = row
    const [name = '', proxy, room] = [row.name, row.proxy, row.room].map(
      (text) => sanitizeSingleLine(text ?? '') || undefined,
    )
    if (showsNothing(name)) throw new UserError('invalid', t('It has no name.'))
    for (const one of [name, proxy]) if (one) checkedName(one)
    if (this.#names.has(foldName(name)))
      throw new UserError('invalid', t('An earlier row has the same name. Make the two names differ.'))
    if (!Number.isInteger(weight) || weight < 1)
      throw new UserError('invalid', t('A weight is a whole number, from 1 up.'))
    if (this.#weight + weight > LIMITS.rollWeight)
      throw new UserError(
        'limit',
        t('All weights together can be at most {most}.', { most: LIMITS.rollWeight }),
      )
    if (proxy && foldName(proxy) === foldName(name))
      throw new UserError('invalid', t('Nobody can be their own proxy.'))
    if (this.rows.length >= LIMITS.rollRows)
      throw new UserError('limit', t('A roll can have at most {most} rows.', { most: LIMITS.rollRows }))
    this.rows.push({
      name,
      weight,
      proxy,
      room: room && !isReservedRoomName(room) ? this.#room(room) : undefined,
    })
    this.#names.add(foldName(name))
    this.#weight += weight
  }

  #room(name: string): string {
    const known = this.rooms.find((room) => foldName(room) === foldName(name))
    if (known) return known
    if (name.length > LIMITS.roomNameLength)
      throw new UserError(
        'limit',
        t('A room needs a name of 1 to {most} characters.', { most: LIMITS.roomNameLength }),
      )
    if (this.rooms.length >= LIMITS.rooms)
      throw new UserError(
        'limit',
        t('A meeting can have at most {most} breakout rooms.', { most: LIMITS.rooms }),
      )
    this.rooms.push(name)
    return name
  }
}

const newPass = (): string => bytesToHex(randomBytes(PASS_BYTES))

/** Those who were let in keep their passes. */
export function withNewPasses(roll: Roll, admitted: readonly { pass?: string }[]): Roll {
  const used = new Set(admitted.map(({ pass }) => pass))
  return {
    ...roll,
    entries: roll.entries.map((row) => (used.has(row.pass) ? row : { ...row, pass: newPass() })),
  }
}

/** A name that was on the `earlier` roll keeps its pass, so that the link which was sent to them still works. */
export function checkedRoll(
  rows: readonly RollRow[],
  quorum: number | undefined,
  earlier: { roll: Roll | undefined; rooms: readonly string[]; settings: Settings },
): { roll: Roll; rooms: string[] } {
  const checker = new RollChecker(earlier.rooms)
  for (const [i, row] of rows.entries()) {
    try {
      checker.add(row)
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      throw new UserError(error.code, t('Row {row}: {problem}', { row: i + 1, problem: error.message }))
    }
  }
  const total = checker.rows.reduce((sum, { weight }) => sum + weight, 0)
  if (
    quorum !== undefined &&
    rows.length > 0 &&
    !(Number.isInteger(quorum) && quorum >= 1 && quorum <= total)
  )
    throw new UserError('invalid', t('The quorum is a whole number from 1 to {total}.', { total }))
  const passes = new Map(earlier.roll?.entries.map(({ name, pass }) => [foldName(name), pass]))
  const entries = checker.rows.map((row) => ({
    ...row,
    pass: passes.get(foldName(row.name)) ?? newPass(),
  }))
  const { switchboard, suite } = earlier.settings
  return {
    roll: { entries, quorum: entries.length > 0 ? quorum : undefined },
    rooms: hasRooms(suite) && !switchboard ? checker.rooms : [],
  }
}

/** For a roll from another copy of the meeting. Without its rooms, all whom it keeps apart would enter the main room. */
export function withRoomsOfRoll(
  names: string[],
  roll: Roll | undefined,
  rollsRooms: readonly string[],
): string[] {
  if (!roll) return names
  const wanted = new Set(roll.entries.map(({ room }) => foldName(room ?? '')))
  for (const name of names) wanted.delete(foldName(name))
  return [...names, ...rollsRooms.filter((name) => wanted.has(foldName(name)))].slice(0, LIMITS.rooms)
}
