import type { SimulatedPerson } from '../simulation/simulated-person.ts'
import type { SimulatedTab } from '../simulation/simulated-tab.ts'

/** The state that leaders' orders set, by names such as `locked` and `Ben muted`. */
export type Decisions = ReadonlyMap<string, boolean | number | string>

export function decisionsAt(leader: SimulatedTab, people: readonly SimulatedPerson[]): Decisions {
  const { locked, waitingRoom, muteOnEntry, links, breakouts, people: known } = leader.leaderState!
  const { waiting, coHosts } = leader.participant.host!.view
  return new Map(
    Object.entries({
      locked,
      'waiting room': waitingRoom,
      'mute on entry': muteOnEntry,
      link: links.secrets[0]!,
      'rooms open': breakouts.open,
      ...Object.fromEntries(
        people.flatMap((person) => {
          const entry = known.find(({ signingKey }) => signingKey === person.signingKey)
          const knocks = waiting.some(({ name }) => person.goesBy(name))
          return Object.entries({
            admitted: entry !== undefined && !entry.removed,
            denied: !entry && !knocks,
            removed: entry?.removed ?? false,
            'co-host': coHosts.some(({ member }) => member === entry?.member),
            muted: entry?.muted ?? false,
            room: entry?.room ?? 0,
          }).map(([name, value]) => [`${person.name} ${name}`, value])
        }),
      ),
    }),
  )
}
