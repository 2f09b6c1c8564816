import { PairChannel } from '@sotto/client/testing'
import { loadCryptosystems } from '@sotto/he-wasm/member'
import { loadEvaluators } from '@sotto/he-wasm/mixer'
import { readFrame } from '@sotto/protocol'
import { vi } from 'vitest'
import { FULL_SCALE } from '@sotto/audio'
import { suiteOf } from '@sotto/he-wasm'
import { kindOf, messageIn } from '../simulation/packets.ts'
import type { Actor, Simulation } from '../simulation/simulation.ts'
import { markersIn } from '../voice-markers.ts'

const [cryptosystems, createEvaluator] = await Promise.all([loadCryptosystems(), loadEvaluators()])

/**
 * Plays a member whom the server gives every key delivery and every sender's frames. Call it before the meeting.
 * Its result gives the voices that an actor recovers from a span of time, with every key that they ever held.
 */
export function watchKeys(sim: Simulation) {
  const opened = vi.spyOn(PairChannel.prototype, 'openKeys')
  return (actor: Actor, { from = 0, to = Infinity } = {}) => {
    const deliveries = sim.traffic.filter((packet) => kindOf(packet) === 'down epoch-keys')
    const own = deliveries
      .filter((packet) => packet.actor === actor)
      .map((packet) => Buffer.from(messageIn(packet).body))
    const pairs = opened.mock.contexts.filter((_, i) =>
      own.some((body) => body.equals(opened.mock.calls[i][0])),
    )
    const held = [...new Set(pairs)].flatMap((pair) =>
      deliveries.flatMap((packet) => pair.openKeys(messageIn(packet).body) ?? []),
    )

    const { settings } = sim.actors[0].participant.view
    const [evaluator, out] = [createEvaluator(settings), new Uint8Array(suiteOf(settings).downBytes)]
    const ciphers = held.map((keys) => cryptosystems(settings).open(keys))
    const names = sim.actors.map(({ name }) => name)
    const voices = new Set<string>()
    const frames = sim.traffic.filter(
      (packet) => kindOf(packet) === 'up frame' && packet.at >= from && packet.at < to,
    )
    for (const { tick, body } of frames
      .map(({ bytes }) => readFrame(bytes))
      .filter((frame) => frame.tick % 4 === 0)) {
      evaluator.add(0, body)
      const alone = evaluator.render(0, out)
      evaluator.clear()
      for (const [i, cipher] of ciphers.entries()) {
        const samples = cipher.decrypt(alone, undefined, { ...held[i].rooms, tick })?.samples ?? []
        for (const voice of markersIn(
          Float32Array.from(samples, (sample) => sample / FULL_SCALE),
          settings,
          names,
        ))
          voices.add(voice)
      }
    }
    for (const cipher of ciphers) cipher.close()
    return [...voices].toSorted()
  }
}
