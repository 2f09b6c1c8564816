import {
  createHostRecord,
  type Ending,
  type MediaRoute,
  type Network,
  Participant,
  webNetwork,
  withToken,
} from '@sotto/client'
import { nodePlatform, BotPeerConnection } from '@sotto/client/node'
import { DEFAULT_SETTINGS, type MediaAnswer, parseInvite, type Relay } from '@sotto/protocol'
import { type LinkEvents, type PacketLink, tcpLinkToMixer } from './packet-link.ts'
import { LOOPBACK, openTunnel } from './tunnel.ts'
import { TurnLink } from './turn-link.ts'

/** Each of the two bots sends a constant sample value, and must receive exactly the other's. */
const LEVELS = [1 / 8, 1 / 16]
const FRAMES = 25
const TIMEOUT_MS = 15_000

type Candidate = MediaAnswer['candidates'][number]

/** The only route that a test meeting's sound may take. */
export interface Route {
  protocol: MediaRoute
  turn?: string
}

export interface TestResult {
  heard: boolean
  candidates: Candidate[]
  ending?: Ending
  /** Why a tunnel could not carry sound, where that is known. */
  failure?: string
}

/** Two bots hold a meeting, until each has decrypted a second of the other. */
export async function runTestMeeting(
  appUrl: string,
  token: string | undefined,
  route: Route,
): Promise<TestResult> {
  const result: TestResult = { heard: false, candidates: [] }
  const done = Promise.withResolvers<void>()
  const counts = [0, 0]
  using tunnels = new DisposableStack()
  const network = networkLimitedTo(route, result, tunnels)
  const [first, second] = await Promise.all(
    LEVELS.map(async (level, me) => {
      function speaker(_: number, samples: Float32Array): void {
        if (samples[samples.length >> 1] === LEVELS[1 - me]) counts[me]!++
        result.heard = counts.every((count) => count >= FRAMES)
        if (result.heard) done.resolve()
      }
      return { ...(await nodePlatform({ microphone: (block) => block.fill(level), speaker })), network }
    }),
  )
  const record = createHostRecord(DEFAULT_SETTINGS)
  const host = Participant.host(first!, appUrl, { name: 'Doctor' }, token ? withToken(record, token) : record)
  host.host!.setWaitingRoom(false)
  const guest = Participant.join(second!, parseInvite(host.host!.view.inviteLink), { name: 'Patient' })
  for (const one of [host, guest]) one.subscribe(() => one.view.ending && done.resolve())
  const timer = setTimeout(done.resolve, TIMEOUT_MS)
  await done.promise
  clearTimeout(timer)
  const ending = host.view.ending ?? guest.view.ending
  guest.leave()
  host.leave()
  return { ...result, ending: ending?.reason === 'media-failed' ? undefined : ending }
}

function networkLimitedTo({ protocol, turn }: Route, result: TestResult, tunnels: DisposableStack): Network {
  if (protocol === 'websocket') return webNetwork(undefined)
  const real = webNetwork(BotPeerConnection)
  const failed = (cause: string): void => void (result.failure ??= cause)
  async function reroute(candidate: Candidate, relay: Relay | undefined): Promise<Candidate> {
    if (protocol === 'udp' && !turn) return candidate
    const openLink = (received: LinkEvents['received']): PacketLink =>
      turn
        ? new TurnLink(turn, relay!, candidate, { received, failed })
        : tcpLinkToMixer(candidate.address, candidate.port, { received, failed })
    return { protocol: 'udp', address: LOOPBACK, port: tunnels.use(await openTunnel(openLink)).port }
  }
  return {
    ...real,
    openMedia(events) {
      const pipe = real.openMedia({ ...events, relay: undefined })
      const answer = pipe.answer.bind(pipe)
      pipe.setSocket = () => {}
      pipe.answer = (lane, offered) => {
        result.candidates = offered.candidates
        const chosen = offered.candidates.filter((one) => one.protocol === protocol)
        void Promise.all(chosen.map((one) => reroute(one, events.relay?.()))).then((candidates) =>
          answer(lane, { ...offered, candidates }),
        )
      }
      return pipe
    },
  }
}
