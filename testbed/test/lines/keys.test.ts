import { XWing } from '@hpke/hybridkem-x-wing'
import { MemberDirectory } from '@sotto/client/testing'
import { LINE_SAMPLE_RATE, Signer } from '@sotto/protocol'
import { describe, expect, test, vi } from 'vitest'
import { kindOf } from '../../simulation/packets.ts'
import { inviteFrom, memberOf, Simulation } from '../../simulation/simulation.ts'
import { amplitudeAt, toneSource } from '../../tones.ts'
import { plaintextSimulation } from '../helpers.ts'
import { connect, heardOnLine, linesOf, ring, switchboard, TONES, untilCallable } from './helpers.ts'

describe('the keys of a private line', () => {
  const SECRETS = { Ben: '0b'.repeat(32), Cleo: '0c'.repeat(32) }
  const publicKeyOf = (name) => Buffer.from(new Signer(Buffer.from(SECRETS[name], 'hex')).publicKey)

  async function withLastingKeys(sim: Simulation) {
    const [ada] = await switchboard(sim, ['Ada'])
    const guests = Object.entries(SECRETS).map(([name, contactKey]) =>
      sim.guest(name, inviteFrom(ada), { contactKey }),
    )
    for (const guest of guests) guest.microphone = toneSource(TONES[guest.name], 0.2)
    return untilCallable(sim, [ada, ...guests])
  }

  test('no snapshot holds a long-term key, and no part of a key bundle recurs in another meeting', async () => {
    const snapshots = vi.spyOn(MemberDirectory.prototype, 'update')
    const keyBundlesIn = async (sim: Simulation) => {
      snapshots.mockClear()
      await withLastingKeys(sim)
      const keyBundles = snapshots.mock.calls.flatMap(([{ notes }]) =>
        notes.flatMap(({ keyBundle }) => keyBundle ?? []),
      )
      return new Set(keyBundles.flatMap(Object.values).map((field) => Buffer.from(field).toString('hex')))
    }
    const [first, second] = [
      await keyBundlesIn(plaintextSimulation()),
      await keyBundlesIn(plaintextSimulation()),
    ]
    expect(first.size).toBe(9)
    expect(first.intersection(second)).toEqual(new Set())
    for (const name of ['Ben', 'Cleo']) expect(first).not.toContain(publicKeyOf(name).toString('hex'))
  })

  test('the callee sees the caller’s key, and the caller sees the callee’s only after an answer', async () => {
    const sim = plaintextSimulation()
    const [, ben, cleo] = await withLastingKeys(sim)
    await ring(sim, ben, cleo)
    expect(linesOf(cleo).incoming[0].contactKey).toBe(publicKeyOf('Ben').toString('hex'))
    cleo.participant.lines.decline(memberOf(ben))
    await sim.until(() => linesOf(ben).call.end === 'declined')
    expect(linesOf(ben).call).toMatchObject({ contactKey: undefined, code: undefined })
    await connect(sim, ben, cleo)
    expect(linesOf(ben).call.contactKey).toBe(publicKeyOf('Cleo').toString('hex'))
    // People have compared these digits, so no release may change them.
    for (const actor of [ben, cleo])
      expect(linesOf(actor).call.code).toBe('27982 89309 53743 91526 33863 55831 14283 07692')
  })

  test('a caller who mutes the line on seeing the key has sent no voice, however late that is', async () => {
    const sim = plaintextSimulation()
    const [, ben, cleo] = await withLastingKeys(sim)
    await ring(sim, ben, cleo)
    const stop = ben.participant.subscribe(() => {
      if (!linesOf(ben).call.contactKey) return
      stop()
      ben.participant.lines.setMuted(true)
    })
    ben.network.tamper = (packet) =>
      ['down snapshot', 'down heartbeat'].includes(kindOf(packet)) ? [] : [packet.bytes]
    cleo.participant.lines.answer(memberOf(ben))
    await sim.run(8000)
    expect(linesOf(ben).call.muted).toBe(true)
    expect(heardOnLine(cleo).length).toBeGreaterThan(20)
    expect(
      heardOnLine(cleo).filter(({ samples }) => amplitudeAt(TONES.Ben, samples, LINE_SAMPLE_RATE) > 0.001),
    ).toEqual([])
  })

  test('the audio key depends on X-Wing: with a different shared secret there is no call', async () => {
    const sim = plaintextSimulation()
    const [, ben, cleo] = await withLastingKeys(sim)
    await ring(sim, ben, cleo)
    vi.spyOn(XWing.prototype, 'decap').mockResolvedValue(new ArrayBuffer(32))
    cleo.participant.lines.answer(memberOf(ben))
    await sim.run(8000)
    expect([heardOnLine(ben).length, heardOnLine(cleo).length]).toEqual([0, 0])
    expect(linesOf(ben).call.end).toBe('unverified')
  })
})
