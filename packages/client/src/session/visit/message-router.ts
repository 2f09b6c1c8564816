import type { OfType } from '@sotto/protocol'
import type { SessionMessage } from '../../transport/server-connection.ts'
import type { MemberInput } from '../member/member.ts'
import type { Route } from './feature.ts'
import type { Visit } from './visit.ts'

export const LEADER_ROUTES = {
  'member-arrived': 'leader',
  'member-left': 'leader',
  'member-knock': 'leader',
  'member-handover': 'leader',
  'member-status': 'leader-no-redraw',
  'snapshot-request': 'leader',
  'mask-piece-ack': 'leader-no-redraw',
  'masks-staged': 'leader',
  'masks-applied': 'leader',
  'masks-refused': 'leader',
} as const

type VisitInput = OfType<
  SessionMessage,
  'hello' | 'seated' | 'heartbeat' | 'record' | 'presence' | 'leading' | 'not-leading' | 'charter'
>

/** Covers every message that the switch below does not, so one that nobody routes is a compile error. */
export type Routes = Record<Exclude<SessionMessage, VisitInput | MemberInput>['type'], Route>

/** Passes a message from the server to the part that handles it, and decides whether a redraw follows. */
export async function routeMessage(message: SessionMessage, visit: Visit, routes: Routes): Promise<void> {
  const { trust, member, election, serverRecords, features, countDropped } = visit.parts
  visit.microphoneController.checkAbsence({ inContact: false })
  switch (message.type) {
    case 'hello':
      return visit.handleHello(message)
    case 'seated':
      return visit.handleSeated(message)
    case 'heartbeat':
      return visit.handleHeartbeat(message)
    case 'record':
      return serverRecords.receive(message.record)
    case 'presence':
      visit.handlePresence(message)
      return visit.update()
    case 'leading':
    case 'not-leading':
      election.receive(message)
      return visit.update()
    case 'charter':
      trust.updateCharter(message.charter)
      return visit.update()
    case 'knock-request':
    case 'handover-request':
    case 'door-notice':
    case 'welcome':
    case 'epoch-keys':
    case 'snapshot':
      if (!(await member.receive(message))) countDropped('refused')
      return
    default: {
      const route = routes[message.type]
      const feature = features.find((one) => message.type in one.routes)
      if (route !== 'member') election.forwardToLeader(message)
      else if (!feature?.receive(message)) countDropped('refused')
      if (route === 'leader') visit.update()
    }
  }
}
