import type { Invite, Presence, Settings } from '@sotto/protocol'
import { isGenuineEnd } from './session/end-notice.ts'
import { type Ending, endingFor, needsSignature } from './transport/ending.ts'
import type { Network } from './transport/network.ts'
import { ServerTransport } from './transport/server-transport.ts'

const PATIENCE_MS = 10_000

export interface PeekResult {
  presence: Presence
  /** Present if the meeting is running. */
  settings: Settings | undefined
}

/** Asks whether a meeting is running, without joining it. */
export function peek(network: Network, { appUrl, meeting }: Invite): Promise<PeekResult | Ending> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      transport.close()
      resolve(endingFor('unreachable'))
    }, PATIENCE_MS)
    const transport = new ServerTransport(network, appUrl, {
      message(message) {
        if (message.type === 'hello') transport.send({ type: 'presence-request', meeting })
        if (message.type !== 'presence') return
        clearTimeout(timer)
        transport.close()
        const { presence, notice, settings } = message
        // That a meeting has ended needs a leader's signature. Without one, it is merely not running.
        const unproved = presence === 'ended' && !(notice && isGenuineEnd(notice, meeting, Date.now()))
        resolve({ presence: unproved ? 'no-meeting' : presence, settings })
      },
      ended: (why, detail) => {
        clearTimeout(timer)
        resolve(needsSignature(why) ? endingFor('lost') : endingFor(why, detail))
      },
    })
  })
}
