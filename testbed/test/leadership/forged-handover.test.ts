// Altered clients show a leader handovers that they have forged.
import { hexToBytes, randomBytes } from '@noble/curves/utils.js'
import { digestOf, HandoverEvidence, SealingKey, SnapshotChannel } from '@sotto/client/testing'
import { ENTRY_RULES_BYTES, EntryRules, pack, removalTranscript, Signer, transcript } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { type Actor, inviteFrom } from '../../simulation/simulation.ts'
import { appoint, patchForTest, plaintextSimulation } from '../helpers.ts'

const keyOf = (actor: Actor) => new Signer(hexToBytes(actor.participant.guestRecord.identity))

/** Makes the next knock, whoever sends it, offer this handover. */
function offerOnce(handover, snapshot) {
  const undo = patchForTest(HandoverEvidence.prototype, 'prepare', (prepare, ...given) => {
    undo()
    const offer = { hash: digestOf('handover hash', handover), snapshot, removals: randomBytes(32) }
    return { ...prepare(...given), handover, size: pack(handover).length + 4, offer }
  })
}

function watchSnapshots() {
  const seen: { last?: ReturnType<SnapshotChannel['open']> } = {}
  patchForTest(SnapshotChannel.prototype, 'open', (open, body) => (seen.last = open(body)))
  return seen
}

function forge(signer, { meeting }, settings, snapshot) {
  const origin = { leaderKey: signer.publicKey, session: randomBytes(16), epoch: 1, generation: 1 }
  const content = pack(snapshot)
  return {
    ...origin,
    content,
    signature: signer.sign(transcript('snapshot', meeting, settings, origin.session, 1, 1, content)),
  }
}

test('what a co-host signs while the host leads can only shut people out, and the host is told', async () => {
  const sim = plaintextSimulation()
  const seen = watchSnapshots()
  const [ada, ben, cleo] = await sim.meeting(['Ada', 'Ben', 'Cleo'])
  const invite = inviteFrom(ada)
  await appoint(sim, ada, ben)
  ada.participant.host.setLocked(true)
  await sim.run(31_000)
  const signer = keyOf(ben)
  const key = keyOf(cleo).publicKey
  const era = sim.date()
  const removal = {
    key,
    era,
    leaderKey: signer.publicKey,
    signature: signer.sign(removalTranscript(invite.meeting, key, era)),
  }
  const { version, secret } = ben.participant.guestRecord.ledger.doorKey
  const state = {
    waitingRoom: true,
    muteOnEntry: false,
    audienceOnEntry: false,
    locked: false,
    replaced: 99,
    away: 0,
    versions: {},
    secrets: Array.from({ length: 16 }, () => randomBytes(invite.secret.length)),
  }
  const entryRules = {
    version,
    body: new SealingKey(hexToBytes(secret), 'entry rules key').seal(state, ENTRY_RULES_BYTES),
  }
  const snapshot = forge(signer, invite, ada.participant.view.settings, {
    ...seen.last.snapshot,
    clock: [era, 0],
    entryRules,
  })
  offerOnce({ current: true, snapshot, removals: [removal] })
  ben.network.cut()
  await sim.run(8000)
  expect(inviteFrom(ada)).toEqual(invite)
  expect(ada.participant.view.host).toMatchObject({ locked: true, mayBeLost: ['handover'] })
  expect(cleo.participant.view.ending.reason).toBe('removed')
})

test('an expired co-host cannot read the new link', async () => {
  const sim = plaintextSimulation()
  const seen = watchSnapshots()
  const [ada, ben] = await sim.meeting(['Ada', 'Ben'])
  await appoint(sim, ada, ben)
  const { secret } = ben.participant.guestRecord.ledger.doorKey
  sim.skippedMs += 13 * 3_600_000
  await sim.run(2000)
  ada.participant.host.replaceLink()
  await sim.run(2000)
  expect(seen.last.snapshot.entryRules).toBeUndefined()
  await sim.run(30_000)
  expect(
    new SealingKey(hexToBytes(secret), 'entry rules key').open(
      EntryRules,
      seen.last.snapshot.entryRules.body,
    ),
  ).toBeUndefined()
})

test('a stranger with no link raises no warning of a lost handover', async () => {
  const sim = plaintextSimulation()
  const [ada] = await sim.meeting(['Ada'])
  const invite = inviteFrom(ada)
  const invented = {
    counter: 1,
    clock: [9e12, 0],
    base: [0, 0],
    rooms: 0,
    absentKeyHolders: { count: 0, members: [] },
    removals: [],
    roster: new Uint8Array(),
    notes: [],
  }
  offerOnce({
    current: true,
    snapshot: forge(new Signer(randomBytes(32)), invite, ada.participant.view.settings, invented),
    removals: [],
  })
  sim.guest('Eve', { ...invite, secret: randomBytes(invite.secret.length) })
  await sim.run(2000)
  expect(ada.participant.view.host.mayBeLost).not.toContain('handover')
})
