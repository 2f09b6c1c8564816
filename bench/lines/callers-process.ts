// Pairs of bots on private lines. Each plays a short tone about once a second, and its partner notes when the
// tone leaves the jitter buffer. Arguments: an invite link, the first bot's number, how many bots this process
// runs, how many there are in all, and the seconds to measure.
import { setTimeout as sleep } from 'node:timers/promises'
import { Playout } from '@sotto/audio'
import { Participant } from '@sotto/client'
import { every, nodePlatform } from '@sotto/client/node'
import { LINE_SAMPLE_RATE, parseInvite } from '@sotto/protocol'
import { exitWithParent } from '../support/child-process.ts'

export interface CallersReport {
  delaysMs: number[]
  spoken: number
  methods: string[]
  connectSeconds: number[]
}

const BLOCK_MS = 10
const PER_MS = LINE_SAMPLE_RATE / 1000
/** The period is coprime to the blocks in a packet, so that tones start at every point of a packet. */
const TONE = { everyBlocks: 103, blocks: 15, hz: 500, amplitude: 0.3 }
const SEND_AHEAD_MS = 20
const SETTLE_MS = 6000

/** One bot's microphone and speaker. It records when it starts each tone, and when it hears one start. */
class ToneProbe {
  readonly spokeAt: number[] = []
  readonly heardAt: number[] = []
  readonly #block = new Float32Array(BLOCK_MS * PER_MS)
  #playout: Playout | undefined
  #blocks: number
  #quietBlocks = 0

  constructor(number: number) {
    this.#blocks = 7 * number
  }

  /** A sound card hands over a block once its last sample has been spoken. */
  microphone(samples: Float32Array): void {
    const block = this.#blocks++ % TONE.everyBlocks
    if (block === 0) this.spokeAt.push(performance.now() - BLOCK_MS)
    if (block >= TONE.blocks) return
    for (let i = 0; i < samples.length; i++)
      samples[i] = TONE.amplitude * Math.sin((2 * Math.PI * TONE.hz * i) / LINE_SAMPLE_RATE)
  }

  insert(tick: number, samples: Float32Array, shape: ConstructorParameters<typeof Playout>[0]): void {
    ;(this.#playout ??= new Playout(shape, LINE_SAMPLE_RATE, LINE_SAMPLE_RATE)).insert(tick, samples)
  }

  listen(): void {
    this.#playout?.render(this.#block)
    const onset = this.#block.findIndex((sample) => Math.abs(sample) > TONE.amplitude / 3)
    if (onset >= 0 && this.#quietBlocks > 2 * TONE.blocks)
      this.heardAt.push(performance.now() + onset / PER_MS)
    this.#quietBlocks = onset >= 0 ? 0 : this.#quietBlocks + 1
  }
}

const [link = '', ...numbers] = process.argv.slice(2)
const [first = 0, count = 0, everyone = 0, seconds = 0] = numbers.map(Number)
exitWithParent()

const callers = Array.from({ length: count }, (_, i) => new ToneProbe(first + i))
const participants = await Promise.all(
  callers.map(async (caller, i) => {
    const platform = await nodePlatform({
      sendAheadMs: SEND_AHEAD_MS,
      live: true,
      microphone: (samples) => caller.microphone(samples),
      lineSpeaker: (tick, samples, { shape }) => caller.insert(tick, samples, shape),
    })
    return Participant.join(platform, parseInvite(link), { name: String(first + i) })
  }),
)
every(BLOCK_MS, () => callers.forEach((caller) => caller.listen()))
await Promise.all(
  participants.map((one) =>
    one.until(
      ({ lines, people }) =>
        lines.service?.mailboxes === everyone &&
        people.filter(({ callable }) => callable).length === everyone,
    ),
  ),
)

const connectSeconds = await Promise.all(
  Array.from({ length: count / 2 }, async (_, pair) => {
    const [caller, callee] = [participants[2 * pair]!, participants[2 * pair + 1]!]
    caller.lines.call(callee.view.me!.member)
    await callee.until(({ lines }) => lines.incoming.length > 0)
    const answeredAt = performance.now()
    callee.lines.answer(caller.view.me!.member)
    await Promise.all(
      [caller, callee].map((one) => one.until(({ lines }) => lines.call?.state === 'talking')),
    )
    return (performance.now() - answeredAt) / 1000
  }),
)

await sleep(SETTLE_MS)
const start = performance.now()
const period = TONE.everyBlocks * BLOCK_MS
await sleep(1000 * seconds + period)
const delays = callers.flatMap(({ spokeAt }, i) =>
  spokeAt
    .filter((at) => at >= start && at < start + 1000 * seconds)
    .map((at) => (callers[i ^ 1]!.heardAt.find((heard) => heard > at) ?? Infinity) - at),
)
process.send!({
  delaysMs: delays.filter((ms) => ms < period),
  spoken: delays.length,
  methods: participants.map(({ view }) => view.lines.service?.method ?? 'none'),
  connectSeconds,
} satisfies CallersReport)
