import type { Host, HostView, MeetingView, Participant } from '@sotto/client'
import type { App, Screen } from '../../state/app.ts'
import type { MeetingScreenState } from '../../state/meeting-screen-state.ts'

export type ScreenProps<Name> = { app: App } & Omit<Extract<Screen, { name: Name }>, 'name'>

export interface MeetingProps {
  participant: Participant
  view: MeetingView
}

export interface VisitProps extends MeetingProps {
  visit: MeetingScreenState
}

/** For components that only the leader's tab draws. */
export interface HostProps {
  host: Host
  view: HostView
}

export type Attempt = (command: () => void) => void
