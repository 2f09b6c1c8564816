// A plain mediasoup worker that forwards Opus, as a baseline.
import { createWorker, type types } from 'mediasoup'
import { workerPath } from '../../scripts/mediasoup-worker/locate.mjs'

export const PAYLOAD = 111
const OPUS = {
  mimeType: 'audio/opus',
  clockRate: 48_000,
  channels: 2,
  parameters: { useinbandfec: 1 },
} as const

export interface OpusRouter {
  worker: types.Worker
  accept(offer: string): Promise<types.WebRtcTransport>
  produce(transport: types.WebRtcTransport, offer: string): Promise<types.Producer>
  consume(transport: types.WebRtcTransport, producer: types.Producer): Promise<types.Consumer>
}

/** With no port, it takes a free one. */
export async function startOpusRouter(port?: number): Promise<OpusRouter> {
  const worker = await createWorker({ workerBin: workerPath(), logLevel: 'none' })
  const webRtcServer = await worker.createWebRtcServer({
    listenInfos: [{ protocol: 'udp', ip: '127.0.0.1', port }],
  })
  const router = await worker.createRouter({
    mediaCodecs: [{ kind: 'audio', ...OPUS, preferredPayloadType: PAYLOAD }],
  })

  const rtpCapabilities = {
    codecs: router.rtpCapabilities.codecs!.map((codec) => ({ ...codec, rtcpFeedback: [] })),
  }
  return {
    worker,
    async accept(offer) {
      const transport = await router.createWebRtcTransport({ webRtcServer })
      const value = /a=fingerprint:sha-256 (\S+)/.exec(offer)![1]!
      await transport.connect({
        dtlsParameters: { role: 'client', fingerprints: [{ algorithm: 'sha-256', value }] },
      })
      return transport
    },
    produce(transport, offer) {
      const encodings = [{ ssrc: Number(/a=ssrc:(\d+)/.exec(offer)![1]) }]
      const codecs = [{ ...OPUS, payloadType: PAYLOAD }]
      return transport.produce({
        kind: 'audio',
        rtpParameters: { codecs, encodings, rtcp: { cname: 'opus' } },
      })
    },
    consume: (transport, { id }) => transport.consume({ producerId: id, rtpCapabilities }),
  }
}

export function answerFrom(
  { iceParameters, iceCandidates, dtlsParameters }: types.WebRtcTransport,
  more: string[],
): string {
  const { address, port } = iceCandidates[0]!
  return `v=0
o=- 0 0 IN IP4 0.0.0.0
s=-
t=0 0
a=ice-lite
a=group:BUNDLE 0
m=audio 9 UDP/TLS/RTP/SAVPF ${PAYLOAD}
c=IN IP4 0.0.0.0
a=mid:0
a=rtcp-mux
a=rtpmap:${PAYLOAD} opus/48000/2
a=fmtp:${PAYLOAD} minptime=10;useinbandfec=1
a=ice-ufrag:${iceParameters.usernameFragment}
a=ice-pwd:${iceParameters.password}
a=fingerprint:sha-256 ${dtlsParameters.fingerprints.find(({ algorithm }) => algorithm === 'sha-256')!.value}
a=setup:passive
a=candidate:1 1 udp 1 ${address} ${port} typ host
${more.join('\n')}
`.replaceAll('\n', '\r\n')
}
