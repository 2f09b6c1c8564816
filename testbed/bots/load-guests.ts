import {
  type MediaPipeline,
  type Network,
  Participant,
  type PipelineEvent,
  type Platform,
} from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { suiteOf } from '@sotto/he-wasm'
import { type Cryptosystems, loadCryptosystems } from '@sotto/he-wasm/member'
import {
  encodeFrame,
  type FrameHeader,
  type Invite,
  SEQUENCE_MODULUS,
  type Settings,
  snapshotBytes,
} from '@sotto/protocol'

export type SendFrame = (tick: number, sequence: number) => void

/** Decides when a guest sends a frame, and for which tick, from the frames that the server sends it. */
export interface SendClock {
  handleArrival(header: FrameHeader): void
  stop?(): void
}

export interface LoadPattern {
  startClock(send: SendFrame): SendClock
  /** Writes the samples that guest number `index` sends in every frame. They start as silence. */
  say(samples: Int16Array, index: number): void
}

/** It answers each frame with one for six ticks later, which is never late. */
const SILENCE: LoadPattern = {
  startClock: (send) => ({ handleArrival: ({ tick }) => send(tick + 6, tick % SEQUENCE_MODULUS) }),
  say() {},
}

/** A guest needs snapshots only until one has confirmed its current key. */
interface SnapshotDemand {
  needed: boolean
}

let loading: Promise<Cryptosystems> | undefined

/**
 * Joins guests on real connections who send one encrypted frame again and again, decrypt no frame, and read
 * few snapshots. The server works as hard for them as for anyone, and two CPU cores can run dozens of them.
 */
export async function joinLoadGuests(
  invite: Invite,
  names: readonly string[],
  pattern = SILENCE,
): Promise<Participant[]> {
  const cryptosystems = await (loading ??= loadCryptosystems())
  const real = await nodePlatform()
  return names.map((name, index) => {
    const snapshots = { needed: true }
    const platform: Platform = {
      ...real,
      network: withFewSnapshots(real.network, snapshots),
      openPipeline: (emit) => cannedPipeline(cryptosystems, emit, snapshots, pattern, index),
    }
    return Participant.join(platform, invite, { name })
  })
}

function cannedPipeline(
  cryptosystems: Cryptosystems,
  emit: (event: PipelineEvent) => void,
  snapshots: SnapshotDemand,
  pattern: LoadPattern,
  index: number,
): MediaPipeline {
  const bodies = new Map<number, { serial: number; body: Uint8Array }>()
  let settings: Settings
  let newest: Pick<FrameHeader, 'epoch' | 'generation'>
  const clock = pattern.startClock((tick, sequence) => {
    const { epoch, generation } = newest
    const { serial = 0, body } = bodies.get(epoch) ?? {}
    if (!body) return
    const frame = encodeFrame({ epoch, generation, tick, sequence, body })
    emit({ type: 'frame', frame, serial, speaking: false, voiceDetected: false, loopMs: 0 })
  })
  return {
    toSender(command) {
      if (command.type === 'start') {
        settings = command.settings
        bodies.clear()
      }
      if (command.type === 'keys') {
        const { frameSamples, overlapSamples } = suiteOf(settings)
        const cipher = cryptosystems(settings).open(command.keys)!
        const samples = new Int16Array(frameSamples + overlapSamples)
        pattern.say(samples, index)
        bodies.set(command.keys.epoch, { serial: command.serial, body: cipher.encrypt(samples, 0, false) })
        cipher.close()
      }
      if (command.type !== 'arrival') return
      newest = command.header
      snapshots.needed = !bodies.has(newest.epoch)
      clock.handleArrival(command.header)
    },
    toReceiver() {},
    close: () => clock.stop?.(),
  }
}

/** Drops unneeded snapshots. Their size identifies them, since no other message to a guest is as large. */
function withFewSnapshots(network: Network, snapshots: SnapshotDemand): Network {
  return {
    ...network,
    // Guests who are short of CPU time lose frames, and more lanes would cost them still more.
    openMedia: (events) => Object.assign(network.openMedia(events), { setLanes() {} }),
    openSocket: (url, events) =>
      network.openSocket(url, {
        ...events,
        received: (bytes) => (snapshots.needed || bytes.length < snapshotBytes(0)) && events.received(bytes),
      }),
  }
}
