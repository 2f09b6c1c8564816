import type { Invite, Presence, Settings } from '@sotto/protocol'
import { isGenuineEnd } from './session/end-notice.ts'
import { type Ending, endingFor, needsSignature } from './transport/ending.ts'
import type { Network } from './transport/network.ts'
import { ServerTransport } from './transport/server-transport.ts'

export interface PeekResult {
  presence: Presence
  /** Those of a meeting that is running. */
  settings: Settings | undefined
}

/** Asks whether a meeting is running, without joining it. */
export function peek(network: Network, { appUrl, meeting }: Invite): Promise<PeekResult | Ending> {
  return new Promise((resolve) => {
    const transport = new ServerTransport(network, appUrl, {
      message(message) {
        if (message.type === 'hello') transport.send({ type: 'presence-request', meeting })
        if (message.type !== 'presence') return
        transport.close()
        const { presence, notice, settings } = message
        const unproved = presence === 'ended' && !(notice && isGenuineEnd(notice, meeting, Date.now()))
        resolve({ presence: unproved ? 'no-meeting' : presence, settings })
      },
      frame() {},
      dropped() {},
      ended: (why, detail) => resolve(needsSignature(why) ? endingFor('lost') : endingFor(why, detail)),
    })
  })
}
