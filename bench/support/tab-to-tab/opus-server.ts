// A plain WebRTC call as a baseline. mediasoup forwards one tab's Opus to another, at the browser's defaults.
import { createWorker, type types } from 'mediasoup'
import type { Page } from 'puppeteer-core'
import { workerPath } from '../../../scripts/mediasoup-worker/locate.mjs'

const PAYLOAD = 111
const OPUS = {
  mimeType: 'audio/opus',
  clockRate: 48_000,
  channels: 2,
  parameters: { useinbandfec: 1 },
} as const

declare global {
  // oxlint-disable-next-line no-var
  var peer: RTCPeerConnection
}

export interface OpusServer {
  port: number
  /** Both pages must be blank, and from a secure origin. */
  connect(speaker: Page, listener: Page): Promise<void>
  close(): void
}

export async function startOpusServer(port: number): Promise<OpusServer> {
  const worker = await createWorker({ workerBin: workerPath(), logLevel: 'none' })
  const webRtcServer = await worker.createWebRtcServer({
    listenInfos: [{ protocol: 'udp', ip: '127.0.0.1', port }],
  })
  const router = await worker.createRouter({
    mediaCodecs: [{ kind: 'audio', ...OPUS, preferredPayloadType: PAYLOAD }],
  })

  async function accept(offer: string): Promise<types.WebRtcTransport> {
    const transport = await router.createWebRtcTransport({ webRtcServer })
    const value = /a=fingerprint:sha-256 (\S+)/.exec(offer)![1]!
    await transport.connect({
      dtlsParameters: { role: 'client', fingerprints: [{ algorithm: 'sha-256', value }] },
    })
    return transport
  }

  return {
    port,
    close: () => worker.close(),
    async connect(speaker, listener) {
      const offer = await speaker.evaluate(offerMicrophone)
      const up = await accept(offer)
      const encodings = [{ ssrc: Number(/a=ssrc:(\d+)/.exec(offer)![1]) }]
      const codecs = [{ ...OPUS, payloadType: PAYLOAD }]
      const producer = await up.produce({
        kind: 'audio',
        rtpParameters: { codecs, encodings, rtcp: { cname: 'opus' } },
      })
      await speaker.evaluate(setAnswer, answerFrom(up, ['a=recvonly']))

      const down = await accept(await listener.evaluate(offerToReceive))
      const rtpCapabilities = {
        codecs: router.rtpCapabilities.codecs!.map((codec) => ({ ...codec, rtcpFeedback: [] })),
      }
      const { rtpParameters } = await down.consume({ producerId: producer.id, rtpCapabilities })
      const stream = [
        'a=sendonly',
        'a=msid:opus opus',
        `a=ssrc:${rtpParameters.encodings![0]!.ssrc} cname:opus`,
      ]
      await listener.evaluate(setAnswer, answerFrom(down, stream))
    },
  }
}

async function offerMicrophone(): Promise<string> {
  const audio = { channelCount: 1, echoCancellation: true, noiseSuppression: false, autoGainControl: false }
  const stream = await navigator.mediaDevices.getUserMedia({ audio })
  const context = new AudioContext({ latencyHint: 'interactive' })
  context.createMediaStreamSource(stream).connect(new AnalyserNode(context))
  window.peer = new RTCPeerConnection()
  peer.addTransceiver(stream.getTracks()[0]!, { direction: 'sendonly' })
  await peer.setLocalDescription()
  return peer.localDescription!.sdp
}

async function offerToReceive(): Promise<string> {
  window.peer = new RTCPeerConnection()
  peer.ontrack = ({ track }) => {
    const srcObject = new MediaStream([track])
    // Chromium decodes a remote track only while an element plays it.
    void document.body.appendChild(Object.assign(new Audio(), { srcObject, muted: true })).play()
    const context = new AudioContext({ latencyHint: 'interactive' })
    context.createMediaStreamSource(srcObject).connect(context.destination)
  }
  peer.addTransceiver('audio', { direction: 'recvonly' })
  await peer.setLocalDescription()
  return peer.localDescription!.sdp
}

const setAnswer = (sdp: string): Promise<void> => peer.setRemoteDescription({ type: 'answer', sdp })

function answerFrom(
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
