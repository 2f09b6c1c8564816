import assert from 'node:assert/strict'
import type { Circuit, Suite } from '@sotto/he-wasm'
import type { Cipher } from '@sotto/he-wasm/member'
import type { Evaluator, Mask, SeatMasks } from '@sotto/he-wasm/mixer'
import type { OfflineBackend } from '@sotto/he-wasm/offline'
import type { MaskKind } from '@sotto/protocol'
import { timeOnCpu } from '../support/resources.ts'
import { speech } from './voices.ts'

export const STEPS = ['encrypt', 'check', 'add', 'render', 'decrypt'] as const
export type Step = (typeof STEPS)[number]

export interface Tick {
  /** One time for each of the subjects. */
  ms: Record<Step, number[]>
  /** What the mixer does once, whatever the number of people. */
  onceMs: number
  /** What the subjects heard, less the plain sum. */
  errors: number[]
}

const SUBJECTS = 3
/** With this many people, a seat's masks have left the CPU's inner caches by its next turn, as on a server. */
const MAX_PEOPLE = 64

interface Seat {
  seat: number
  masks: SeatMasks
}

/**
 * A meeting in which each step of three people, the subjects, is timed. The others go before them in each tick,
 * with frames encrypted beforehand. If there are masks, one of the others is loud and must be masked out.
 */
export class TimedMeeting {
  readonly people: number
  readonly #suite: Suite
  readonly #sampleRate: number
  readonly #cipher: Cipher
  readonly #evaluator: Evaluator
  readonly #crowd: (Seat & { body: Uint8Array })[]
  readonly #subjects: Seat[]
  readonly #downlink: Uint8Array
  #position = 0

  constructor(
    suite: Suite,
    { cryptosystem, evaluator }: OfflineBackend,
    circuit: Circuit,
    sampleRate: number,
  ) {
    const cipher = (this.#cipher = cryptosystem.open(cryptosystem.createSecret())!)
    this.#suite = suite
    this.#sampleRate = sampleRate
    this.#evaluator = evaluator
    this.#downlink = new Uint8Array(suite.downSizes.at(-1)!)
    const fitting = Math.floor((1e6 * suite.frameSamples) / sampleRate / suite.workMicros(circuit))
    this.people = Math.max(SUBJECTS + 1, Math.min(fitting, MAX_PEOPLE))

    const { mutes, roomSlots } = circuit
    const keys = mutes && suite.keys ? evaluator.loadKeys!(cipher.createKeys!()) : undefined
    const mask = (kind: MaskKind, open: boolean): Mask => evaluator.loadMask(cipher.createMask(kind, open))
    const masksFor = (audible: boolean): SeatMasks => {
      if (roomSlots === 1) return mutes ? { keys, live: mask('live', audible) } : {}
      const room = audible ? 1 : 2
      return {
        keys,
        live: mask('live', true),
        in: Array.from({ length: roomSlots }, (_, slot) => mask('rooms', slot === room)),
      }
    }
    const [loud, quiet] = [true, false].map((speaking) =>
      cipher.encrypt(this.#frameOf(SUBJECTS, speaking), 0, false),
    )
    const seats = Array.from({ length: this.people }, (_, seat) => ({ seat, masks: masksFor(seat > 0) }))
    this.#subjects = seats.splice(-SUBJECTS)
    this.#crowd = seats.map((one) => ({ ...one, body: mutes && one.seat === 0 ? loud! : quiet! }))
  }

  /** All three subjects speak, or none does. */
  tick(speaking: boolean): Tick {
    const [cipher, evaluator, downlink] = [this.#cipher, this.#evaluator, this.#downlink]
    const ms: Tick['ms'] = { encrypt: [], check: [], add: [], render: [], decrypt: [] }
    function timed<T>(step: Step, work: () => T): T {
      const [result, time] = timeOnCpu(work)
      ms[step].push(time)
      return result
    }

    const frames = this.#subjects.map((_, i) => this.#frameOf(i, speaking))
    this.#position += this.#suite.frameSamples
    const bodies = frames.map((frame, i) => timed('encrypt', () => cipher.encrypt(frame, i + 1, speaking)))

    for (const { seat, body, masks } of this.#crowd) evaluator.add(seat, body, masks)
    this.#subjects.forEach(({ seat, masks }, i) => {
      assert.ok(timed('check', () => this.#suite.isUplink(bodies[i]!)))
      timed('add', () => evaluator.add(seat, bodies[i]!, masks))
    })
    // A tick's first render also finishes the rooms' sums. That extra time is counted in `onceMs`.
    const [firstMs] = this.#crowd.map(
      ({ seat, masks }) => timeOnCpu(() => evaluator.render(seat, downlink, masks))[1],
    )
    const downlinks = this.#subjects.map(({ seat, masks }) =>
      timed('render', () => evaluator.render(seat, downlink, masks)).slice(),
    )
    const [, clearMs] = timeOnCpu(() => evaluator.clear())

    const errors = downlinks.flatMap((body, me) => {
      const heard = timed('decrypt', () =>
        cipher.decrypt(body, { samples: frames[me]!, member: me + 1, speaking }),
      )
      assert.ok(heard, 'A mix failed its check words')
      const others = frames.filter((_, i) => i !== me)
      return Array.from(heard.samples, (sample, at) =>
        others.reduce((rest, frame) => rest - frame[at]!, sample),
      )
    })
    return { ms, errors, onceMs: Math.max(0, firstMs! - ms.render[0]!) + clearMs }
  }

  close(): void {
    this.#evaluator.close()
    this.#cipher.close()
  }

  #frameOf(speaker: number, speaking: boolean): Int16Array {
    const length = this.#suite.frameSamples + this.#suite.overlapSamples
    return speaking ? speech(speaker, this.#position, length, this.#sampleRate) : new Int16Array(length)
  }
}
