// A plain WebRTC call as a baseline. mediasoup forwards one tab's Opus to another, at the browser's defaults.
import type { types } from 'mediasoup'
import type { Page } from 'puppeteer-core'
import { answerFrom, startOpusRouter } from '../opus-router.ts'

declare global {
  // oxlint-disable-next-line no-var
  var peer: RTCPeerConnection
}

export interface OpusServer {
  /** Both pages must be blank, and from a secure origin. */
  connect(speaker: Page, listener: Page): Promise<void>
  /** A whole call in one page, at the browser's defaults: it sends its microphone, and plays what comes back. */
  echo(page: Page): Promise<void>
  isHeard(page: Page): Promise<boolean>
  close(): void
}

export async function startOpusServer(port?: number): Promise<OpusServer> {
  const router = await startOpusRouter(port)
  return {
    close: () => router.worker.close(),
    async connect(speaker, listener) {
      const offer = await speaker.evaluate(offerMicrophone)
      const up = await router.accept(offer)
      const producer = await router.produce(up, offer)
      await speaker.evaluate(setAnswer, answerFrom(up, ['a=recvonly']))

      const down = await router.accept(await listener.evaluate(offerToReceive))
      await listener.evaluate(
        setAnswer,
        answerFrom(down, ['a=sendonly', ...streamOf(await router.consume(down, producer))]),
      )
    },
    async echo(page) {
      const offer = await page.evaluate(offerBothWays)
      const transport = await router.accept(offer)
      const consumer = await router.consume(transport, await router.produce(transport, offer))
      await page.evaluate(setAnswer, answerFrom(transport, ['a=sendrecv', ...streamOf(consumer)]))
    },
    isHeard: (page) =>
      page.evaluate(async () =>
        [...(await peer.getStats()).values()].some(
          ({ type, totalAudioEnergy }) => type === 'inbound-rtp' && totalAudioEnergy > 0,
        ),
      ),
  }
}

const streamOf = ({ rtpParameters }: types.Consumer): string[] => [
  'a=msid:opus opus',
  `a=ssrc:${rtpParameters.encodings![0]!.ssrc} cname:opus`,
]

async function offerBothWays(): Promise<string> {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true })
  window.peer = new RTCPeerConnection()
  peer.ontrack = ({ track }) =>
    void document.body.appendChild(Object.assign(new Audio(), { srcObject: new MediaStream([track]) })).play()
  peer.addTrack(stream.getTracks()[0]!)
  await peer.setLocalDescription()
  return peer.localDescription!.sdp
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
