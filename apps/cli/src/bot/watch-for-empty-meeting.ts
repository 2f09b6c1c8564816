import type { Participant, Platform } from '@sotto/client'

const CHECK_MS = 1000
/** How often the server is asked who is connected, while there is no roster. */
const ASK_MS = 5000

/** Fires after `ms` with only bots or no connection. It ignores silence, or leaving would reveal when people spoke. */
export function watchForEmptyMeeting(
  clock: Pick<Platform, 'now' | 'after'>,
  participant: Participant,
  ms: number,
  onEmpty: () => void,
): void {
  let lastOccupiedAt = clock.now()
  let askedAt = -Infinity
  let connected = Infinity

  // With no leader the roster is not updated, so the server's count of connections is used in its place.
  async function countConnected(): Promise<void> {
    askedAt = clock.now()
    const record = await participant.serverRecord()
    if (!record) return
    const waiting = record.seats.filter(({ admitted }) => !admitted).length
    connected = record.seatCount - waiting + record.elsewhere
  }

  function isOccupied(): boolean {
    const { phase, hostAway, people } = participant.view
    const bots = people.filter(({ bot }) => bot).length
    if (phase !== 'joined') return false
    if (!hostAway) connected = Infinity
    else if (clock.now() - askedAt >= ASK_MS) void countConnected()
    return people.length > bots && connected > bots
  }

  function check(): void {
    if (isOccupied()) lastOccupiedAt = clock.now()
    if (clock.now() - lastOccupiedAt >= ms) onEmpty()
    else cancel = clock.after(CHECK_MS, check)
  }

  let cancel = clock.after(CHECK_MS, check)
  participant.subscribe(() => participant.view.phase === 'over' && cancel())
}
