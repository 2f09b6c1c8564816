import { suiteOf } from '@sotto/he-wasm'
import { loadCryptosystems } from '@sotto/he-wasm/member'
import { loadEvaluators } from '@sotto/he-wasm/mixer'
import { loadSeal, NoiseMeter } from '@sotto/he-wasm/testing'
import { DEFAULT_SETTINGS, roomSlotsFor } from '@sotto/protocol'
import { round } from './support/statistics.ts'

const ROOMS = 4
const SENDERS_WITHOUT_ROOMS = 2048
/** The most who send the smaller frames. */
const FEW_SENDERS = 100
const TICKS = 8
/** The first seats are the listeners. They include loud, muted and other rooms' people. */
const LISTENERS = 32
/** These are at full scale, and the rest are quiet. Together they stay in range. */
const LOUD = 7

interface Placement {
  room: number
  muted: boolean
}

/** Measures the noise in the largest mixes that are allowed, beside the formula that sets that limit. */
export async function run(): Promise<object> {
  const roomSlots = roomSlotsFor(ROOMS)
  const senders = suiteOf(DEFAULT_SETTINGS).capacity({ mutes: true, roomSlots })
  const isMuted = (seat: number): boolean => seat >= 18 && seat < 26
  return {
    rooms: ROOMS,
    // The formula bounds the noise for a listener who hears everyone, so nearly everyone is in the last room.
    ...(await measure(senders, roomSlots, (seat) => ({
      room: seat >= 8 && seat < 20 ? seat % ROOMS : ROOMS,
      muted: isMuted(seat),
    }))),
    spreadEvenly: await measure(senders, roomSlots, (seat) => ({
      room: 1 + (seat % ROOMS),
      muted: seat % 10 === 9,
    })),
    fewestBits: await measure(FEW_SENDERS, roomSlots, (seat) => ({ room: ROOMS, muted: isMuted(seat) })),
    mutesAlone: await measure(SENDERS_WITHOUT_ROOMS, 1, (seat) => ({ room: 0, muted: isMuted(seat) })),
  }
}

/** Checks every listener's sum, and measures the noise in the last room. */
async function measure(
  senders: number,
  roomSlots: number,
  placementOf: (seat: number) => Placement,
): Promise<object> {
  const settings = DEFAULT_SETTINGS
  const { frameSamples, overlapSamples, downSizes } = suiteOf(settings)
  const cryptosystem = (await loadCryptosystems())(settings)
  const secret = cryptosystem.createSecret()
  const cipher = cryptosystem.open(secret)!
  const evaluator = (await loadEvaluators())(settings)
  const meter = new NoiseMeter(await loadSeal(), settings, secret)

  console.error(`Making the masks of ${senders} senders`)
  const keys = evaluator.loadKeys!(cipher.createKeys!())
  const people = Array.from({ length: senders }, (_, seat) => {
    const placement = placementOf(seat)
    const live = evaluator.loadMask(cipher.createMask('live', !placement.muted))
    const rooms =
      roomSlots > 1
        ? Array.from({ length: roomSlots }, (_, room) =>
            evaluator.loadMask(cipher.createMask('rooms', room === placement.room)),
          )
        : undefined
    return { ...placement, seat, masks: { keys, live, in: rooms } }
  })

  const downlink = new Uint8Array(downSizes.at(-1)!)
  let [wrongSamples, downBytes] = [0, 0]
  for (let tick = 0; tick < TICKS; tick++) {
    const frames = people.map(({ seat }) =>
      crypto
        .getRandomValues(new Int16Array(frameSamples + overlapSamples))
        .map((sample) => (seat < LOUD ? sample : sample >> 8)),
    )
    for (const { seat, masks } of people)
      evaluator.add(seat, cipher.encrypt(frames[seat]!, 0, false, undefined, senders), masks)
    for (const me of people.slice(0, LISTENERS)) {
      const body = evaluator.render(me.seat, downlink, me.masks)
      const audible = people.filter((other) => other !== me && other.room === me.room && !other.muted)
      const own = me.muted ? undefined : { samples: frames[me.seat]!, member: 0, speaking: false }
      const heard = cipher.decrypt(body, own)?.samples
      frames[0]!.forEach((_, i) => {
        wrongSamples += Number(heard?.[i] !== audible.reduce((sum, { seat }) => sum + frames[seat]![i]!, 0))
      })
      if (me.room === roomSlots - 1) meter.measure(body)
      downBytes = body.length
    }
    evaluator.clear()
  }
  const formula = meter.predicted(senders, { mutes: true, roomSlots })
  return {
    senders,
    downBytes,
    samples: TICKS * LISTENERS * (frameSamples + overlapSamples),
    wrongSamples,
    measuredVariance: round(meter.variance),
    formulaVariance: round(formula),
    measuredOverFormula: round(meter.variance / formula),
    marginInSigmas: round(meter.marginInSigmas, 1),
  }
}
