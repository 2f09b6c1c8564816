// What people have stored must open in every later release.
import { readFileSync } from 'node:fs'
import { GuestRecord, HostRecord, inviteLinkOf, mergeRecords, openKeyFile } from '@sotto/client'
import { LeaderTrust } from '@sotto/client/testing'
import { parseInvite } from '@sotto/protocol'
import { describe, expect, test } from 'vitest'
import type { Simulation } from '../simulation/simulation.ts'
import { endingOf, plaintextSimulation, takesOver } from './helpers.ts'

/** Written by the first release, in a meeting with a co-host, a mute, a removal, an open room and a replaced link. */
const STORED = JSON.parse(readFileSync(new URL('stored-v1.json', import.meta.url), 'utf8'))

describe('what the first release stored', () => {
  const firstInvite = parseInvite(STORED.firstLink)
  const comeBack = (sim: Simulation, name, record) =>
    sim.guest(name, firstInvite, {}, GuestRecord.parse(record))

  test('is parsed with no loss', async () => {
    expect(HostRecord.parse(STORED.host)).toEqual(STORED.host)
    expect(GuestRecord.parse(STORED.coHost)).toEqual(STORED.coHost)
    expect(inviteLinkOf(STORED.host, firstInvite.appUrl)).toBe(STORED.link)
    const { meetings } = await openKeyFile(STORED.keyFile, 'four words at least')
    expect(meetings).toEqual([STORED.host])
  })

  test('has signatures that still hold', () => {
    const trust = new LeaderTrust(firstInvite.meeting, STORED.muted, () => 0)
    expect([trust.hostKey, trust.coHosts.length]).toEqual([STORED.hostKey, 1])
  })

  test.each(['host', 'co-host'])('brings the meeting back as it was, led by the %s', async (who) => {
    const sim = plaintextSimulation()
    if (who === 'host') sim.host('Ada', {}, STORED.host, { evenIfEnded: false })
    const ben = comeBack(sim, 'Ben', who === 'host' ? STORED.coHost : { ...STORED.coHost, term: 1 })
    const [cleo, dev] = [comeBack(sim, 'Cleo', STORED.muted), comeBack(sim, 'Dev', STORED.removed)]
    await sim.run(5000)
    expect(await endingOf(sim, dev)).toBe('removed')
    expect(await sim.listen()).toMatchObject({ Ben: '', Cleo: 'Ben' })
    expect(cleo.participant.view).toMatchObject({ rooms: ['Union'], me: { room: 1, hostMuted: true } })
    expect(ben.participant.view.me.coHost).toBe(true)
    expect(sim.actors[0].participant.view.host.inviteLink).toBe(STORED.link)
  })

  test('loses to the same record after that has led a meeting, whatever epochs a server named', async () => {
    const sim = plaintextSimulation()
    const ada = sim.host('Ada', {}, STORED.host)
    await takesOver(sim, ada)
    ada.participant.host.setLocked(true)
    const older = { ...STORED.host, ledger: { ...STORED.host.ledger, lastEpoch: 2 ** 31 } }
    const { hostRecord } = ada.participant
    for (const merged of [mergeRecords(older, hostRecord), mergeRecords(hostRecord, older)])
      expect(merged.ledger.locked).toBe(true)
  })
})
