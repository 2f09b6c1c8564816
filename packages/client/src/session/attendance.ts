import { foldName, type Roll, type RollPerson } from '@sotto/protocol'

export interface AttendanceEntry extends Omit<RollPerson, 'pass'> {
  /** How they are known to be here: by their personal link, by the name alone, or through their proxy. */
  present: 'link' | 'name' | 'proxy' | undefined
  /** The member who is, or who represents, this person. */
  member: number | undefined
}

/** Who of the roll is in the meeting. Its numbers are sums of weights. */
export interface Attendance {
  entries: AttendanceEntry[]
  present: number
  total: number
  quorum: number | undefined
  hasQuorum: boolean | undefined
}

export interface Attendee {
  member: number
  name: string
  pass: string | undefined
}

/** A member counts as one row at most, and a pass outranks a name. A proxy cannot be passed on. */
export function attendanceOf({ entries, quorum }: Roll, attendees: readonly Attendee[]): Attendance {
  const passes = new Set(entries.map(({ pass }) => pass))
  const firstFirst = attendees.toSorted((a, b) => b.member - a.member)
  const byPass = new Map(firstFirst.map(({ pass, member }) => [pass, member]))
  const byName = new Map(
    firstFirst.flatMap(({ pass, name, member }) =>
      passes.has(pass!) ? [] : [[foldName(name), member] as const],
    ),
  )
  const inPerson = new Map(byName)
  for (const { name, pass } of entries) if (byPass.has(pass)) inPerson.set(foldName(name), byPass.get(pass)!)

  const listed = entries.map(({ pass, ...entry }): AttendanceEntry => {
    const own = inPerson.get(foldName(entry.name))
    if (own) return { ...entry, member: own, present: byPass.has(pass) ? 'link' : 'name' }
    const holder = entry.proxy ? inPerson.get(foldName(entry.proxy)) : undefined
    return { ...entry, member: holder, present: holder ? 'proxy' : undefined }
  })
  const weightOf = (some: AttendanceEntry[]): number => some.reduce((sum, { weight }) => sum + weight, 0)
  const present = weightOf(listed.filter((entry) => entry.present))
  const hasQuorum = quorum === undefined ? undefined : present >= quorum
  return { entries: listed, present, total: weightOf(listed), quorum, hasQuorum }
}
