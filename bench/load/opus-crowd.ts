// The meeting that users would otherwise choose: each person sends Opus, and a plain mediasoup worker forwards it
// to all the others. The worker never reads a payload, so the packets have Opus's sizes and times, and hold zeros.
import { setTimeout as sleep } from 'node:timers/promises'
import type { types } from 'mediasoup'
import { Audio, PeerConnection, type Track } from 'node-datachannel'
import { sum } from 'simple-statistics'
import { answerFrom, type OpusRouter, PAYLOAD, startOpusRouter } from '../support/opus-router.ts'
import { startCpuMeter } from '../support/resources.ts'
import { round } from '../support/statistics.ts'
import { until } from '../support/until.ts'

const SPEAKERS = 3
const PACKET_MS = 20
/** 32 kbit/s, as browsers send. */
const SPEECH_BYTES = 80
/** With discontinuous transmission, a silent sender sends one small packet every 400 ms. */
const SILENCE_EVERY = 20
const SILENCE_BYTES = 20
const RTP_HEADER_BYTES = 12
const SAMPLES_PER_PACKET = 960
/** Each person has a consumer for each other, so the worker's memory grows with the square of this. */
const MAX_PEOPLE = 200

interface Caller {
  peer: PeerConnection
  track: Track
  transport: types.WebRtcTransport
  producer: types.Producer
  sequence: number
}

/** The first few people speak all the time. Muted people send nothing. */
export async function measureOpusCrowd(
  people: number,
  isMuted: (person: number) => boolean,
  seconds: number,
): Promise<{ opusCores: number | null; opusPacketsPerSecond: number | null }> {
  if (people > MAX_PEOPLE) return { opusCores: null, opusPacketsPerSecond: null }
  using stack = new DisposableStack()
  const router = stack.adopt(await startOpusRouter(), ({ worker }) => worker.close())
  const callers: Caller[] = []
  for (let person = 0; person < people; person++)
    callers.push(stack.adopt(await call(router, person), ({ peer }) => peer.close()))
  await until(() => callers.every(({ track }) => track.isOpen()), 30_000)
  const consumers: types.Consumer[] = []
  for (const { transport, producer: own } of callers) {
    const others = callers.filter(({ producer }) => producer !== own)
    consumers.push(...(await Promise.all(others.map(({ producer }) => router.consume(transport, producer)))))
  }

  const readCores = startCpuMeter(router.worker.pid)
  const start = performance.now()
  for (let step = 0; step * PACKET_MS < 1000 * seconds; step++) {
    callers.forEach((caller, person) => {
      if (person < SPEAKERS) sendPacket(caller, person, step, SPEECH_BYTES)
      else if (!isMuted(person) && (step + person) % SILENCE_EVERY === 0)
        sendPacket(caller, person, step, SILENCE_BYTES)
    })
    await sleep(Math.max(0, start + (step + 1) * PACKET_MS - performance.now()))
  }
  const opusCores = round(readCores())
  const forwarded = await Promise.all(consumers.map(async (one) => (await one.getStats())[0]!.packetCount))
  return { opusCores, opusPacketsPerSecond: Math.round(sum(forwarded) / seconds) }
}

async function call(router: OpusRouter, person: number): Promise<Caller> {
  const peer = new PeerConnection(String(person), { iceServers: [], bindAddress: '127.0.0.1' })
  const audio = new Audio('0', 'SendRecv')
  audio.addOpusCodec(PAYLOAD)
  audio.addSSRC(ssrcOf(person), 'opus')
  const track = peer.addTrack(audio)
  peer.setLocalDescription()
  const offer = peer.localDescription()!.sdp
  const transport = await router.accept(offer)
  const producer = await router.produce(transport, offer)
  peer.setRemoteDescription(answerFrom(transport, ['a=sendrecv']), 'answer')
  return { peer, track, transport, producer, sequence: 0 }
}

const ssrcOf = (person: number): number => person + 1

function sendPacket(caller: Caller, person: number, step: number, payloadBytes: number): void {
  const packet = Buffer.alloc(RTP_HEADER_BYTES + payloadBytes)
  packet.set([0x80, PAYLOAD])
  packet.writeUint16BE(caller.sequence++, 2)
  packet.writeUint32BE(step * SAMPLES_PER_PACKET, 4)
  packet.writeUint32BE(ssrcOf(person), 8)
  caller.track.sendMessageBinary(packet)
}
