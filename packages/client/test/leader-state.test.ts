import { LEADER_STATE_PAGE_BYTES } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { createLeaderState, InviteLinks, replicationKeyOf, withNewLink } from '../src/session/leader-state.ts'
import { PairChannel } from '../src/session/pair-channel.ts'
import { StateReplica } from '../src/session/failover/state-replica.ts'

test('links can still be stored after a replacement, whatever count another leader told', () => {
  const told = { ...createLeaderState().links, replaced: 0xffff_ffff }
  const { secrets } = InviteLinks.parse(withNewLink(told))
  expect(secrets).toEqual([expect.any(String), ...told.secrets])
})

test('a copy of the leader’s state has epochs and eras left, whatever numbers another leader used', () => {
  const [pair, secret] = [new PairChannel(new Uint8Array(32)), new Uint8Array(32)]
  const page = {
    whole: true,
    versions: {},
    waitingRoom: true,
    muteOnEntry: false,
    audienceOnEntry: false,
    locked: true,
    endedEra: Number.MAX_SAFE_INTEGER,
    rooms: 0,
    open: false,
    entries: [],
  }
  const snapshot = {
    clock: [Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER],
    roster: new Uint8Array(),
    notes: [{ type: 'leader-state-key', member: 1, body: pair.sealGroupKey('state', secret) }],
    leaderState: replicationKeyOf(secret).seal(page, LEADER_STATE_PAGE_BYTES),
  }
  const replica = new StateReplica(createLeaderState())
  replica.handleSnapshot(snapshot, { member: 1, pair, epoch: 0xffff_ffff, now: 0, date: 0 })
  expect(replica.state).toMatchObject({ locked: true, lastEpoch: 2 ** 31 })
  const { clock, endedEra } = replica.state
  expect(Math.max(...clock, endedEra)).toBeLessThan(2 ** 40)
})
