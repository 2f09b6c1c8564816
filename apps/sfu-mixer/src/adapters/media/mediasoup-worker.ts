import type { EventEmitter } from 'node:events'
import {
  AUDIO_CHANNEL,
  type DtlsFingerprint,
  type IceProtocol,
  LIMITS,
  type MediaAnswer,
  SOCKET_BUFFER_BYTES,
} from '@sotto/protocol'
import type { types } from 'mediasoup'
import type { FrameBytes } from '../../core/common/client-transport.ts'
import type { MediaAddresses } from './addresses.ts'
import { type PipedWorker, startWorker } from './worker-pipe.ts'

const CONNECT_TIMEOUT_MS = 20_000

export interface MediaOptions {
  workerBin: string | undefined
  addresses: MediaAddresses
  port: number
  /** For clients whose UDP is blocked. */
  tcpPort: number
  /** What a channel may queue in each direction before it drops frames. It always has room for two. */
  queueBytes: number
  /** mediasoup catches what a listener throws, and would otherwise drop it. */
  listenerFailed: (error: unknown) => void
}

export interface ChannelEvents {
  frame(bytes: Uint8Array): void
  routed(protocol: IceProtocol): void
  failed(): void
}

export interface DataChannel {
  readonly answer: MediaAnswer
  isOpen(): boolean
  send: (bytes: Uint8Array) => void
  close(): void
}

export interface MediasoupWorker extends Pick<PipedWorker, 'kill' | 'exit'> {
  readonly process: types.Worker
  open(fingerprint: DtlsFingerprint, frameBytes: FrameBytes, events: ChannelEvents): Promise<DataChannel>
}

/** Starts a mediasoup worker. It serves its clients' data channels on one UDP port, or else on one TCP port. */
export async function startMediasoup(options: MediaOptions): Promise<MediasoupWorker> {
  const piped = await startWorker(options.workerBin)
  return serveChannels(piped, options).catch((error: unknown) => {
    piped.worker.close()
    throw error
  })
}

async function serveChannels(
  { worker, receive, send, kill, exit }: PipedWorker,
  options: MediaOptions,
): Promise<MediasoupWorker> {
  const { addresses, port, tcpPort, queueBytes, listenerFailed } = options
  const buffers = { recvBufferSize: SOCKET_BUFFER_BYTES, sendBufferSize: SOCKET_BUFFER_BYTES }
  const server = await worker.createWebRtcServer({
    listenInfos: addresses.listen.flatMap((ip) => [
      { protocol: 'udp', ip, port, flags: { ipv6Only: ip === '::' }, ...buffers },
      { protocol: 'tcp', ip, port: tcpPort, flags: { ipv6Only: ip === '::' } },
    ]),
  })
  const router = await worker.createRouter()
  // The transport through which this process sends and receives frames.
  const direct = await router.createDirectTransport()

  async function connect(
    transport: types.WebRtcTransport,
    fingerprint: DtlsFingerprint,
    events: ChannelEvents,
  ): Promise<DataChannel> {
    const { id: streamId, ...reliability } = AUDIO_CHANNEL
    const value = fingerprint.value.toUpperCase()
    await transport.connect({ dtlsParameters: { role: 'client', fingerprints: [{ ...fingerprint, value }] } })

    const uplink = await transport.produceData({ sctpStreamParameters: { streamId, ...reliability } })
    const received = await direct.consumeData({ dataProducerId: uplink.id })
    for (const emitter of [transport, received] as EventEmitter[])
      emitter.on('listenererror', (_event, error) => listenerFailed(error))
    receive(received, (bytes) => events.frame(bytes))

    const downlink = await direct.produceData()
    if (transport.closed) downlink.close()
    transport.observer.once('close', () => downlink.close())
    // A transport's first consumer takes stream 0, so one channel carries both directions.
    await transport.consumeData({ dataProducerId: downlink.id, ...reliability })

    return {
      answer: {
        iceUser: transport.iceParameters.usernameFragment,
        icePassword: transport.iceParameters.password,
        fingerprint: {
          algorithm: 'sha-256',
          value: transport.dtlsParameters.fingerprints.find(({ algorithm }) => algorithm === 'sha-256')!
            .value,
        },
        candidates: candidatesOf(options),
      },
      isOpen: () => !transport.closed && transport.sctpState === 'connected',
      send: (bytes) => send(downlink, bytes),
      close: () => transport.close(),
    }
  }

  return {
    process: worker,
    kill,
    exit,
    async open(fingerprint, frameBytes, events) {
      const sendBytes = Math.max(queueBytes, 2 * frameBytes.down)
      const transport = await router.createWebRtcTransport({
        webRtcServer: server,
        enableTcp: true,
        preferUdp: true,
        enableSctp: true,
        maxReceiveMessageSize: LIMITS.frameBytes,
        sctpMaxReceiverWindowBufferSize: Math.max(queueBytes, 2 * frameBytes.up),
        sctpSendBufferSize: sendBytes,
        sctpPerStreamSendQueueLimit: sendBytes,
      })
      try {
        const channel = await connect(transport, fingerprint, events)
        watch(transport, events)
        return channel
      } catch (error) {
        transport.close()
        throw error
      }
    },
  }
}

/** mediasoup announces only one address per socket, but a client may need any of several. */
function candidatesOf({ addresses: { announced }, port, tcpPort }: MediaOptions): MediaAnswer['candidates'] {
  return [
    ...announced.map((address) => ({ protocol: 'udp' as const, address, port })),
    ...announced.map((address) => ({ protocol: 'tcp' as const, address, port: tcpPort })),
  ]
}

function watch(transport: types.WebRtcTransport, events: ChannelEvents): void {
  const timeout = setTimeout(() => events.failed(), CONNECT_TIMEOUT_MS)
  transport.observer.once('close', () => clearTimeout(timeout))
  transport.on('sctpstatechange', (state) => {
    if (state === 'connected') clearTimeout(timeout)
    if (state === 'failed' || state === 'closed') events.failed()
  })
  transport.on('iceselectedtuplechange', ({ protocol }) => events.routed(protocol))
  transport.on('dtlsstatechange', (state) => (state === 'failed' || state === 'closed') && events.failed())
  transport.on('icestatechange', (state) => state === 'disconnected' && events.failed())
}
