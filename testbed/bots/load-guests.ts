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
  writeFrameHeader,
} from '@sotto/protocol'

export type SendFrame = (tick: number, sequence: number) => void

/** Decides when a guest sends a frame, and for which tick, from the frames that the server sends it. */
export interface SendClock {
  handleArrival(header: FrameHeader): void
  stop?(): void
}

export interface LoadPattern {
  startClock(send: SendFrame): SendClock
  /** How long guest number `index` takes to read each message, so that not all read a broadcast at once. */
  readingMs?(index: number): number
  /** Writes the samples that guest number `index` sends in every frame. They start as silence. */
  say(samples: Int16Array, index: number): void
}

/** It answers each frame with one for six ticks later, which is never late. */
const SILENCE: LoadPattern = {
  startClock: (send) => ({ handleArrival: ({ tick }) => send(tick + 6, tick % SEQUENCE_MODULUS) }),
  say() {},
}

/** A guest who read no snapshot for long would take its connection for dead. Each reads one in so many. */
const SNAPSHOT_EVERY = 16

/** A guest needs every snapshot only until one has confirmed its current key. */
interface SnapshotDemand {
  needed: boolean
  count: number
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
    const snapshots = { needed: true, count: index }
    const platform: Platform = {
      ...real,
      network: withFewSnapshots(real.network, snapshots, pattern.readingMs?.(index)),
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
  const frames = new Map<number, { serial: number; frame: Uint8Array<ArrayBuffer> }>()
  let settings: Settings
  let newest: Pick<FrameHeader, 'epoch' | 'generation'>
  const clock = pattern.startClock((tick, sequence) => {
    const { serial = 0, frame } = frames.get(newest.epoch) ?? {}
    if (!frame) return
    // One buffer serves for all, since collecting garbage would hold up every guest at once.
    writeFrameHeader(frame, { epoch: newest.epoch, generation: newest.generation, tick, sequence })
    emit({ type: 'frame', frame, serial, speaking: false, voiceDetected: false, loopMs: 0 })
  })
  return {
    toSender(command) {
      if (command.type === 'start') {
        settings = command.settings
        frames.clear()
      }
      if (command.type === 'keys') {
        const { frameSamples, overlapSamples } = suiteOf(settings)
        const cipher = cryptosystems(settings).open(command.keys)!
        const samples = new Int16Array(frameSamples + overlapSamples)
        pattern.say(samples, index)
        const { epoch, senders } = command.keys
        const body = cipher.encrypt(samples, 0, false, undefined, senders)
        const frame = encodeFrame({ epoch, tick: 0, sequence: 0, body })
        frames.set(epoch, { serial: command.serial, frame })
        cipher.close()
      }
      if (command.type !== 'arrival') return
      newest = command.header
      snapshots.needed = !frames.has(newest.epoch)
      clock.handleArrival(command.header)
    },
    toReceiver() {},
    close: () => clock.stop?.(),
  }
}

/** Drops unneeded snapshots. Their size identifies them, since no other message to a guest is as large. */
function withFewSnapshots(network: Network, snapshots: SnapshotDemand, readingMs?: number): Network {
  return {
    ...network,
    // Guests who are short of CPU time lose frames, and more lanes would cost them still more.
    openMedia: (events) => Object.assign(network.openMedia(events), { setLanes() {} }),
    openSocket: (url, events) =>
      network.openSocket(url, {
        ...events,
        received(bytes) {
          if (bytes.length >= snapshotBytes(0) && ++snapshots.count % SNAPSHOT_EVERY > 0 && !snapshots.needed)
            return
          if (readingMs) setTimeout(() => events.received(bytes), readingMs)
          else events.received(bytes)
        },
      }),
  }
}
