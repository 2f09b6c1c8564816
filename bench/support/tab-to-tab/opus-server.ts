// A plain WebRTC call as a baseline. mediasoup forwards one tab's Opus to another, at the browser's defaults.
import type { Page } from 'puppeteer-core'
import { answerFrom, startOpusRouter } from '../opus-router.ts'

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
  const router = await startOpusRouter(port)
  return {
    port,
    close: () => router.worker.close(),
    async connect(speaker, listener) {
      const offer = await speaker.evaluate(offerMicrophone)
      const up = await router.accept(offer)
      const producer = await router.produce(up, offer)
      await speaker.evaluate(setAnswer, answerFrom(up, ['a=recvonly']))

      const down = await router.accept(await listener.evaluate(offerToReceive))
      const { rtpParameters } = await router.consume(down, producer)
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
