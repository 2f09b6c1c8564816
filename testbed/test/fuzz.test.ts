import { Leader, LeaderTrust } from '@sotto/client/testing'
import { decodeFrame, encodeFrame, viewOf } from '@sotto/protocol'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { Fuzzer } from '../fuzz/fuzzer.ts'
import { mutateBytes } from '../fuzz/mutate-bytes.ts'
import { HubHarness } from '../fuzz/targets/hub.ts'
import { TARGETS } from '../fuzz/targets/index.ts'
import { ParticipantHarness } from '../fuzz/targets/participant.ts'
import { Random } from '../random.ts'
import { patchForTest } from './helpers.ts'

const { seed } = fc.readConfigureGlobal()
const INPUTS = 2000
/** Enough for an expensive target to both accept and refuse some inputs. */
const LEAST_INPUTS = 100

async function fuzz(target, inputs, from = seed) {
  const fuzzer = new Fuzzer(target, from)
  while (fuzzer.inputs < inputs) await fuzzer.step()
  return fuzzer
}

describe('mutated inputs', () => {
  test.each(TARGETS.map((target) => [target.name, target]))('do not crash %s', async (_, target) => {
    const { firstCrash, accepted, inputs } = await fuzz(
      target,
      Math.max(LEAST_INPUTS, INPUTS / (target.oneIn ?? 1)),
    )
    expect(firstCrash).toBeUndefined()
    expect(accepted).toBeGreaterThan(0)
    expect(accepted === inputs).toBe(target.acceptsAll ?? false)
  })

  test('reach the masks and the mixer of a hub', async () => {
    const harness = new HubHarness(new Random(seed))
    expect((await fuzz({ open: () => harness }, 5 * INPUTS)).firstCrash).toBeUndefined()
    expect(harness.hub.stats.framesMixed).toBeGreaterThan(0)
    expect(harness.hub.stats.masksRefused).toHaveProperty('size')
  })
})

describe('the fuzzer', () => {
  class FrameError extends Error {}
  const frame = encodeFrame({ epoch: 1, tick: 2, sequence: 3, body: new Uint8Array(4) })
  const framesInto = (feed) => ({
    refusal: FrameError,
    open: (random) => ({ next: () => mutateBytes(frame, random), feed }),
  })
  const readsBeforeChecking = framesInto(
    (bytes) => viewOf(bytes).getUint32(8) > 0 && bytes.length === frame.length,
  )

  test('catches a parser that reads before it checks the length', async () => {
    expect((await fuzz(readsBeforeChecking, INPUTS)).firstCrash).toMatch(
      /^Input \d+: Uint8Array.*RangeError/s,
    )
  })

  async function firstCrashAs(role) {
    const fuzzer = new Fuzzer({ open: (random) => new ParticipantHarness(random, role) }, seed)
    while (fuzzer.inputs < INPUTS && !fuzzer.firstCrash) await fuzzer.step()
    return fuzzer.firstCrash
  }

  test('catches a guest who accepts a charter that the host has not signed', async () => {
    patchForTest(LeaderTrust.prototype, 'updateCharter', function (_, charter) {
      this.credentials &&= { ...this.credentials, charter }
    })
    expect(await firstCrashAs('guest')).toMatch(/strictly deep-equal.*trust/s)
  })

  test('catches a leader who crashes on a message about an empty seat', async () => {
    patchForTest(Leader.prototype, 'receive', function (receive, message) {
      if (message.type === 'member-handover') this.roster.atSeat(message.seat).status.hand = 0
      receive(message)
    })
    expect(await firstCrashAs('host')).toMatch(/Sotto had to stop: TypeError/)
  })

  test('counts the documented error as a refusal', async () => {
    const strict = framesInto((bytes) => {
      if (typeof decodeFrame(bytes, 4) === 'string') throw new FrameError()
      return true
    })
    const { crashes, accepted } = await fuzz(strict, INPUTS)
    expect(crashes).toBe(0)
    expect(accepted).toBeLessThan(INPUTS)
  })

  test('repeats its inputs for one seed, and not for another', async () => {
    const inputsFor = async (from) => {
      const inputs = []
      await fuzz(
        framesInto((bytes) => inputs.push(bytes)),
        20,
        from,
      )
      return inputs
    }
    expect(await inputsFor(seed)).toEqual(await inputsFor(seed))
    expect(await inputsFor(seed)).not.toEqual(await inputsFor(seed + 1))
  })
})
