// Clients that misbehave until the server disconnects them. Run as a program, with a server's URL and the name
// of one of them, it reconnects that client without end.
import { constants, setPriority } from 'node:os'
import { setImmediate as yieldToIo, setTimeout as sleep } from 'node:timers/promises'
import { createHostRecord, type MediaChannel, Participant } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { suiteOf } from '@sotto/he-wasm'
import { DEFAULT_SETTINGS, encodeMessage, LIMITS, MASK_PIECE_BYTES, pack } from '@sotto/protocol'
import { RawClient } from '../../testbed/bots/raw-client.ts'
import { exitWithParent } from '../support/child-process.ts'

const BACKLOG_BYTES = 1e6

/** Keeps the socket full for as long as it is open. */
async function flood(client: RawClient, send: () => void): Promise<void> {
  await client.expect('hello')
  while (client.isOpen) {
    for (let i = 0; i < 100 && client.socket.bufferedAmount < BACKLOG_BYTES; i++) send()
    await (client.socket.bufferedAmount < BACKLOG_BYTES ? yieldToIo() : sleep(1))
  }
  client.socket.terminate()
}

function floodWith(url: string, bytes: Uint8Array): Promise<void> {
  const client = new RawClient(url)
  return flood(client, () => client.socket.send(bytes))
}

export const ABUSIVE_CLIENTS: Record<string, (url: string) => Promise<void>> = {
  smallMessages: (url) =>
    floodWith(url, encodeMessage({ type: 'presence-request', meeting: new Uint8Array(16) })),
  garbage: (url) => floodWith(url, Uint8Array.of(1, ...crypto.getRandomValues(new Uint8Array(60_000)))),
  // Well-formed, and as costly to decode as a message can be.
  costlyMessages: (url) =>
    floodWith(url, Buffer.concat([Uint8Array.of(1), pack(Array.from({ length: 60_000 }, () => ({})))])),
  badLists(url) {
    const message = {
      type: 'masks-begin',
      epoch: 1,
      kind: 'live',
      version: 1,
      roomSlots: 1,
      seats: Array(8000).fill(null),
    }
    return floodWith(url, Buffer.concat([Uint8Array.of(1), pack(message)]))
  },
  oversize: (url) => floodWith(url, new Uint8Array(8 * LIMITS.messageBytes)),

  pings(url) {
    const client = new RawClient(url)
    return flood(client, () => client.socket.ping())
  },

  async meetings(url) {
    const client = new RawClient(url)
    await client.lead()
    client.socket.terminate()
  },

  async masks(url) {
    const client = new RawClient(url)
    if (!(await client.lead())) return
    const maskBytes = suiteOf(DEFAULT_SETTINGS).maskBytes('live')
    const bytes = new Uint8Array(MASK_PIECE_BYTES)
    let version = 0
    await flood(client, () => {
      const update = { epoch: 1, kind: 'live', version: ++version } as const
      client.send({ type: 'masks-begin', ...update, roomSlots: 1, seats: [1] })
      for (let offset = 0; offset < maskBytes; offset += bytes.length)
        client.send({ type: 'mask-piece', ...update, offset, bytes })
    })
  },

  /** Publishes the largest snapshots, which the server sends back to it, and never reads its socket. */
  async stalledSocket(url) {
    const client = new RawClient(url)
    if (!(await client.lead())) return
    client.socket.pause()
    await flood(client, () => client.send({ type: 'snapshot', epoch: 1, body: new Uint8Array(120_000) }))
  },

  async frames(url) {
    const { participant, media } = await hostAlone(url)
    const frame = crypto.getRandomValues(new Uint8Array(2556))
    while (participant.view.phase === 'joined') {
      for (let i = 0; i < 4; i++) media.send(frame)
      await yieldToIo()
    }
    participant.leave()
  },

  /** Stops its own process while the server is still sending it sound. */
  async frozen(url) {
    await hostAlone(url)
    process.kill(process.pid, 'SIGSTOP')
  },
}

async function hostAlone(url: string): Promise<{ participant: Participant; media: MediaChannel }> {
  const platform = await nodePlatform()
  let media: MediaChannel | undefined
  const network: typeof platform.network = {
    ...platform.network,
    openMedia: (events) => (media = platform.network.openMedia(events)),
  }
  const record = createHostRecord(DEFAULT_SETTINGS)
  const participant = Participant.host({ ...platform, network }, url, { name: 'Abuser' }, record)
  await participant.until(({ sound }) => sound === 'on')
  return { participant, media: media! }
}

if (import.meta.main) {
  // A real attacker has a CPU of their own, so this one must not take time from the server or the meeting.
  setPriority(constants.priority.PRIORITY_LOW)
  exitWithParent()
  process.send!('ready')
  const [url = '', name = ''] = process.argv.slice(2)
  for (;;) await ABUSIVE_CLIENTS[name]!(url)
}
