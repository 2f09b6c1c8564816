import {
  createHostRecord,
  type Ending,
  type Network,
  Participant,
  webNetwork,
  withToken,
} from '@sotto/client'
import { nodePlatform, peerConnectionWith } from '@sotto/client/node'
import { DEFAULT_SETTINGS, type MediaAnswer, parseInvite, type Transport } from '@sotto/protocol'
import { PATIENCE_MS } from './finding.ts'

/** Each of the two says one constant, and must hear exactly the other's. */
const LEVELS = [1 / 8, 1 / 16]
const FRAMES = 25

/** The one way that a meeting's sound may take. */
export interface Route {
  protocol: Transport
  turn?: string
}

export interface Outcome {
  heard: boolean
  candidates: MediaAnswer['candidates']
  /** If the server sent them away. */
  ending?: Ending
}

/** Two bots hold a meeting, until each has decrypted a second of the other. */
export async function meet(appUrl: string, token: string | undefined, route: Route): Promise<Outcome> {
  const outcome: Outcome = { heard: false, candidates: [] }
  const done = Promise.withResolvers<void>()
  const counts = [0, 0]
  const network = networkBy(route, (candidates) => (outcome.candidates = candidates))
  const [first, second] = await Promise.all(
    LEVELS.map(async (level, me) => {
      function speaker(_: number, samples: Float32Array): void {
        if (samples[samples.length >> 1] === LEVELS[1 - me]) counts[me]!++
        outcome.heard = counts.every((count) => count >= FRAMES)
        if (outcome.heard) done.resolve()
      }
      return { ...(await nodePlatform({ microphone: (block) => block.fill(level), speaker })), network }
    }),
  )
  const record = createHostRecord(DEFAULT_SETTINGS)
  const host = Participant.host(first!, appUrl, { name: 'Doctor' }, token ? withToken(record, token) : record)
  host.host!.setWaitingRoom(false)
  const guest = Participant.join(second!, parseInvite(host.host!.view.inviteLink), { name: 'Patient' })
  for (const one of [host, guest]) one.subscribe(() => one.view.ending && done.resolve())
  const timer = setTimeout(done.resolve, PATIENCE_MS + FRAMES * DEFAULT_SETTINGS.batchMs)
  await done.promise
  clearTimeout(timer)
  const ending = host.view.ending ?? guest.view.ending
  guest.leave()
  host.leave()
  return { ...outcome, ending: ending?.reason === 'media-failed' ? undefined : ending }
}

function networkBy({ protocol, turn }: Route, see: (candidates: MediaAnswer['candidates']) => void): Network {
  const overrides = { enableIceTcp: protocol === 'tcp', iceTransportPolicy: turn ? 'relay' : 'all' } as const
  const real = webNetwork(peerConnectionWith(overrides))
  return {
    ...real,
    openMedia(events) {
      const pipe = real.openMedia({
        ...events,
        relay: () => (turn ? { ...events.relay!()!, urls: [turn] } : undefined),
      })
      const answer = pipe.answer.bind(pipe)
      pipe.answer = (lane, { candidates, ...rest }) => {
        see(candidates)
        answer(lane, { ...rest, candidates: candidates.filter((one) => one.protocol === protocol) })
      }
      return pipe
    },
  }
}
