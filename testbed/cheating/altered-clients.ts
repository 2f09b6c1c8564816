// What altered members do, besides ignoring mutes and rejoining with old records and other names.
import { HandoverEvidence, LeaderTrust, PairChannel } from '@sotto/client/testing'
import { Status } from '@sotto/protocol'
import { mutateValue } from '../fuzz/mutate-value.ts'
import { patch, together, type Undo } from '../patch.ts'
import type { Random } from '../random.ts'
import { currentTab } from '../simulation/simulated-tab.ts'

const Signals = Status.pick({ muted: true, hand: true, help: true })

const isAltered = (): boolean => currentTab().person.altered

export function alterClients(random: Random): Undo {
  const hidesEvidence = random.oneIn(2)
  return together(
    // A co-host ignores their own revocation, and goes on claiming the lead.
    patch(LeaderTrust.prototype, 'updateCharter', function (updateCharter, charter) {
      const { person } = currentTab()
      const revoked =
        this.coHosts.includes(person.signingKey) && !charter.coHosts.some(({ key }) => person.hasKey(key))
      if (!(isAltered() && revoked)) updateCharter(charter)
    }),
    // A member shows each new leader only the first snapshot that they saw, and no later removal.
    patch(HandoverEvidence.prototype, 'handleSnapshot', function (handleSnapshot, ...what) {
      if (!(isAltered() && hidesEvidence && this.era !== undefined)) handleSnapshot(...what)
    }),
    patch(PairChannel.prototype, 'sealStatus', (sealStatus, status) => {
      const { chat, ...rest } = status
      if (!isAltered()) return sealStatus(status)
      const signals = Signals.safeParse(mutateValue(rest, random)).data
      return sealStatus({
        ...rest,
        ...signals,
        chat: chat && { ...chat, room: random.below(3), shownBy: random.below(chat.shownBy + 2) },
      })
    }),
  )
}
