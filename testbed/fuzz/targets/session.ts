// The classes that build up state from a peer's sealed bodies, after the schema has accepted them.
import assert from 'node:assert/strict'
import {
  afterEnding,
  LeaderState,
  MemberDirectory,
  PairChannel,
  replicationKeyOf,
  StateReplica,
  withNewLink,
} from '@sotto/client/testing'
import { LEADER_STATE_PAGE_BYTES, LogicalClock, pack, Snapshot } from '@sotto/protocol'
import { harness, type Target } from '../fuzzer.ts'
import { mutateBytes } from '../mutate-bytes.ts'
import { mutateValue, mutateWithin } from '../mutate-value.ts'
import { BARE_SNAPSHOT, DATE, filled, ROSTER, SNAPSHOTS, STATE_PAGE } from '../samples.ts'

const pair = new PairChannel(filled(32))

const REPLICATION_KEYS = [1, 2].map((byte) => ({
  key: replicationKeyOf(filled(32, byte)),
  note: { type: 'leader-state-key', member: 2, body: pair.sealGroupKey('state', filled(32, byte)) } as const,
}))
const PAGES_PER_KEY = 20
/** Removals are kept until a meeting ends, so the state of an endless meeting would look like a leak. */
const PAGES_PER_MEETING = 200
const PAGE_CONTENT_BYTES = LEADER_STATE_PAGE_BYTES - 44

const replica: Target = {
  name: 'Understudy.read',
  open(random) {
    let reader = new StateReplica(undefined)
    let pages = 0
    return harness({
      next(): Snapshot {
        if (pages % PAGES_PER_MEETING === 0)
          reader = new StateReplica(
            random.oneIn(2) ? undefined : reader.state && afterEnding(reader.state, DATE),
          )
        const { key, note } = REPLICATION_KEYS[Math.floor(pages / PAGES_PER_KEY) % REPLICATION_KEYS.length]!
        const entries = STATE_PAGE.entries.filter(() => random.oneIn(2))
        const page = mutateValue({ ...STATE_PAGE, whole: random.oneIn(4), entries }, random)
        const fits = pack(page).length <= PAGE_CONTENT_BYTES
        return {
          ...BARE_SNAPSHOT,
          clock: mutateWithin(LogicalClock, BARE_SNAPSHOT.clock, random),
          counter: pages,
          secondsLeft: random.oneIn(2) ? random.size(31) : undefined,
          roster: mutateBytes(ROSTER, random),
          notes: pages++ % PAGES_PER_KEY === 0 ? [note] : [],
          leaderState: key.seal(fits ? page : STATE_PAGE, LEADER_STATE_PAGE_BYTES),
        }
      },
      feed(snapshot) {
        const epoch = snapshot.counter + 1
        reader.handleSnapshot(snapshot, { member: 2, pair, epoch, date: DATE })
        const { state } = reader
        if (state?.lastEpoch !== epoch) return false
        // It is stored with the host's key, and a record that cannot be parsed would lose that key.
        if (epoch % 8 === 0) LeaderState.parse({ ...state, links: withNewLink(state.links) })
        return true
      },
    })
  },
}

const directory: Target = {
  name: 'Directory.update',
  acceptsAll: true,
  open(random) {
    const listing = new MemberDirectory()
    return harness({
      next: () => mutateWithin(Snapshot, random.pick(SNAPSHOTS.slice(0, 3)), random),
      feed(snapshot) {
        listing.update(snapshot)
        assert.ok(listing.rooms.filter(Boolean).length === snapshot.rooms, 'Every room has a name')
        return true
      },
    })
  },
}

export const SESSION_TARGETS: Target[] = [replica, directory]
