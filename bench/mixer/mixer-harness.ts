import assert from 'node:assert/strict'
import { type Suite, suiteOf } from '@sotto/he-wasm'
import { type Cipher, loadCryptosystems } from '@sotto/he-wasm/member'
import type { Evaluator } from '@sotto/he-wasm/mixer'
import {
  DEFAULT_SERVER_LIMITS,
  encodeFrame,
  FRAME_HEADER_BYTES,
  type RoomSlots,
  type Settings,
  type UploadKind,
  KEYS_SEAT,
  writeFrameHeader,
} from '@sotto/protocol'
import { type MixEngine, MixController, ServerStats } from '@sotto/sfu-mixer/core'

const CHECKED_LISTENERS = 16
/** CKKS is not exact. A wrong voice in a mix would be off by at least `LEAST_LEVEL`. */
const CKKS_TOLERANCE = 20
const LEAST_LEVEL = 100

const cryptosystems = await loadCryptosystems()
/** Signs alternate, so that the sum of thousands stays in range. */
const levelOf = (seat: number): number => (LEAST_LEVEL + (seat % 100)) * (seat % 2 ? 1 : -1)

export interface MeetingShape {
  settings: Settings
  people: number
  roomSlots: RoomSlots
}

/** The server's own mixer with no network around it. Each seat sends a constant, encrypted beforehand. */
export class MixerHarness {
  readonly shape: MeetingShape
  readonly #suite: Suite
  readonly #cipher: Cipher
  readonly #pipeline: MixController
  readonly #seats: number[]
  readonly #stats = new ServerStats()
  readonly #uplinks: Uint8Array[]
  readonly #downlinks: Uint8Array[]
  #framesAwaited = 0
  #onAllFrames = (): void => {}

  constructor(shape: MeetingShape, evaluator: Evaluator | MixEngine) {
    const { settings, people } = (this.shape = shape)
    const suite = (this.#suite = suiteOf(settings))
    const cryptosystem = cryptosystems(settings)
    this.#cipher = cryptosystem.open(cryptosystem.createSecret())!
    const quiet = { sharedBudgets: [], sendToLeader() {}, record() {} }
    this.#pipeline = new MixController(
      { ...quiet, settings, evaluator, limits: DEFAULT_SERVER_LIMITS, stats: this.#stats },
      0,
    )
    this.#seats = Array.from({ length: people }, (_, i) => i + 1)
    this.#uplinks = this.#seats.map((seat) => {
      const samples = new Int16Array(suite.frameSamples + suite.overlapSamples).fill(levelOf(seat))
      return encodeFrame({
        epoch: 1,
        tick: 0,
        sequence: 0,
        body: this.#cipher.encrypt(samples, 0, false, undefined, people),
      })
    })
    this.#downlinks = this.#seats.slice(0, CHECKED_LISTENERS).map(() => new Uint8Array())
    this.#open()
  }

  /** Runs one tick, from wire bytes to wire bytes, and gives the milliseconds that it took. */
  async tick(): Promise<number> {
    const { mixer } = this.#pipeline
    const { tick, deadline } = mixer
    for (const uplink of this.#uplinks) writeFrameHeader(uplink, { epoch: 1, tick, sequence: 0 })
    this.#framesAwaited = this.#seats.length
    const heard = new Promise<void>((resolve) => (this.#onAllFrames = resolve))
    const start = performance.now()
    this.#uplinks.forEach((uplink, i) => mixer.receiveFrame(i + 1, uplink, deadline - 1))
    mixer.advance(deadline)
    await heard
    return performance.now() - start
  }

  /** Throws unless the first listeners heard their own room in the last tick, and nobody else. */
  verify(): void {
    assert.deepEqual([this.#stats.framesDropped, this.#stats.masksRefused], [{}, {}])
    const { settings, roomSlots } = this.shape
    const tolerance = settings.suite.startsWith('ckks') ? CKKS_TOLERANCE : 0
    this.#downlinks.forEach((downlink, i) => {
      const audible = this.#seats.filter(
        (seat) => seat % roomSlots === (i + 1) % roomSlots && (seat !== i + 1 || this.#suite.divisible),
      )
      const sum = audible.reduce((total, seat) => total + levelOf(seat), 0)
      const heard = this.#cipher.decrypt(downlink.subarray(FRAME_HEADER_BYTES))
      assert(
        heard?.samples.every((sample) => Math.abs(sample - sum) <= tolerance),
        'A mix is wrong',
      )
    })
  }

  close(): void {
    this.#cipher.close()
    this.#pipeline.close()
  }

  #open(): void {
    const { settings, roomSlots } = this.shape
    const { epochs, mixer } = this.#pipeline
    epochs.open(1)
    for (const seat of this.#seats) {
      mixer.connect(seat, (frame) => {
        if (seat <= CHECKED_LISTENERS) this.#downlinks[seat - 1] = frame.slice()
        if (--this.#framesAwaited === 0) this.#onAllFrames()
      })
      epochs.newest!.addSeat(seat, 0)
    }
    if (this.#suite.keys) this.#upload('keys', [KEYS_SEAT], [this.#cipher.createKeys!()])
    if (settings.muteMasks) {
      // Few masks are made, and the mixer loads a copy for each use.
      const [shut, open] = [false, true].map((bit) => this.#cipher.createMask('rooms', bit)) as [
        Uint8Array,
        Uint8Array,
      ]
      const live = this.#cipher.createMask('live', true)
      const roomsOf = (seat: number): Uint8Array[] =>
        Array.from({ length: roomSlots }, (_, slot) => (slot === seat % roomSlots ? open : shut))
      this.#upload('live', this.#seats, Array<Uint8Array>(this.#seats.length).fill(live))
      if (roomSlots > 1) this.#upload('rooms', this.#seats, this.#seats.flatMap(roomsOf))
    }
    epochs.announce(1, 0, 0)
    mixer.advance(mixer.deadline)
  }

  #upload(kind: UploadKind, seats: number[], masks: Uint8Array[]): void {
    const update = { epoch: 1, kind, version: 1 }
    this.#pipeline.receiveMasks({ type: 'masks-begin', ...update, roomSlots: this.shape.roomSlots, seats })
    masks.forEach((bytes, i) =>
      this.#pipeline.receiveMasks({ type: 'mask-piece', ...update, offset: i * bytes.length, bytes }),
    )
    this.#pipeline.receiveMasks({ type: 'masks-commit', ...update })
  }
}

/** Runs a meeting for some ticks, checks the last, and gives the time of each after the first. */
export async function timeTicks(harness: MixerHarness, ticks: number): Promise<number[]> {
  const times = []
  for (let tick = 0; tick <= ticks; tick++) times.push(await harness.tick())
  harness.verify()
  return times.slice(1)
}
