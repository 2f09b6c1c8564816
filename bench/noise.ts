import { suiteOf } from '@sotto/he-wasm'
import { loadCryptosystems } from '@sotto/he-wasm/member'
import { loadEvaluators } from '@sotto/he-wasm/mixer'
import { loadSeal, NoiseMeter } from '@sotto/he-wasm/testing'
import { DEFAULT_SETTINGS, roomSlotsFor } from '@sotto/protocol'
import { round } from './support/statistics.ts'

const SENDERS = 1024
const ROOMS = 4
const TICKS = 8
/** The first seats are the listeners. They include loud, muted and other rooms' people. */
const LISTENERS = 32

interface Placement {
  room: number
  muted: boolean
}

/** Measures the noise in a very large mix, beside the formula that sets a meeting's capacity. */
export async function run(): Promise<object> {
  return {
    senders: SENDERS,
    rooms: ROOMS,
    // The formula bounds the noise for a listener who hears everyone, so nearly everyone is in room 1.
    ...(await measure((seat) => ({
      room: seat >= 8 && seat < 20 ? 2 + (seat % 3) : 1,
      muted: seat >= 18 && seat < 26,
    }))),
    spreadEvenly: await measure((seat) => ({ room: 1 + (seat % ROOMS), muted: seat % 10 === 9 })),
  }
}

/** Checks every listener's sum, and measures the noise in room 1. */
async function measure(placementOf: (seat: number) => Placement): Promise<object> {
  const settings = DEFAULT_SETTINGS
  const circuit = { mutes: true, roomSlots: roomSlotsFor(ROOMS) }
  const { frameSamples, overlapSamples, downBytes } = suiteOf(settings)
  const cryptosystem = (await loadCryptosystems())(settings)
  const secret = cryptosystem.createSecret()
  const cipher = cryptosystem.open(secret)!
  const evaluator = (await loadEvaluators())(settings)
  const meter = new NoiseMeter(await loadSeal(), settings, secret)

  console.error(`Making ${SENDERS * (1 + circuit.roomSlots)} masks`)
  const people = Array.from({ length: SENDERS }, (_, seat) => {
    const placement = placementOf(seat)
    const rooms = Array.from({ length: circuit.roomSlots }, (_, room) =>
      evaluator.loadMask(cipher.createMask(room === placement.room)),
    )
    return {
      ...placement,
      seat,
      masks: { live: evaluator.loadMask(cipher.createMask(!placement.muted)), in: rooms },
    }
  })

  const downlink = new Uint8Array(downBytes)
  let wrongSamples = 0
  for (let tick = 0; tick < TICKS; tick++) {
    // Eight are at full scale, and the rest are quiet.
    const frames = people.map(({ seat }) =>
      crypto
        .getRandomValues(new Int16Array(frameSamples + overlapSamples))
        .map((sample) => (seat < 8 ? sample : sample >> 8)),
    )
    for (const { seat, masks } of people) evaluator.add(seat, cipher.encrypt(frames[seat]!, 0, false), masks)
    for (const me of people.slice(0, LISTENERS)) {
      evaluator.render(me.seat, downlink, me.masks)
      const audible = people.filter((other) => other !== me && other.room === me.room && !other.muted)
      const heard = cipher.decrypt(downlink)?.samples
      frames[0]!.forEach((_, i) => {
        wrongSamples += Number(heard?.[i] !== audible.reduce((sum, { seat }) => sum + frames[seat]![i]!, 0))
      })
      if (me.room === 1) meter.measure(downlink)
    }
    evaluator.clear()
  }
  const formula = meter.predicted(SENDERS, circuit)
  return {
    samples: TICKS * LISTENERS * (frameSamples + overlapSamples),
    wrongSamples,
    measuredVariance: round(meter.variance, 5),
    formulaVariance: round(formula, 5),
    measuredOverFormula: round(meter.variance / formula),
    marginInSigmas: round(0.5 / Math.sqrt(meter.variance), 1),
  }
}
