// How an optional feature attaches to the screens. The features are listed in main.tsx.
import type { HostRecord, Journal, Participant, Person, PollView } from '@sotto/client'
import type { ServerRecord } from '@sotto/protocol'
import { type ComponentType, createContext, type ReactNode, use } from 'react'
import type { App } from '../state/app.ts'
import type { VisitFeature } from '../state/visit-feature.ts'
import type { Attempt, MeetingProps, VisitProps } from './common/index.ts'

/** The places on the screens where a feature can draw, each with the props that its component gets. */
export interface Outlets {
  /** Below "New meeting" on the home screen. */
  homeAction: { app: App }
  /** Below "Your meetings" on the home screen. */
  homeSection: { app: App }
  /** Beside "Start", for each saved meeting. */
  savedMeetingAction: { record: HostRecord; title: string }
  /** On the screen that follows a meeting, however it ended. */
  afterMeeting: { meeting: Uint8Array }
  /** In the meeting's top bar. */
  status: MeetingProps
  /** On the stage, above the speakers' list. */
  stage: MeetingProps
  /** Among the host's options. */
  hostOption: MeetingProps
  /** Above the meeting's own notices. It is for notices that say who can hear this person. */
  urgentNotices: VisitProps
  notices: MeetingProps & { openPanel: string; showPanel: (id: string) => void }
  /** In each roster entry. It gets no view, so that an entry is drawn again only when its person changes. */
  personAction: { participant: Participant; person: Person; attempt: Attempt }
  /** Terms and descriptions in the list of what the server sees. */
  serverFacts: MeetingProps & { record: ServerRecord }
}

export interface UiFeature extends VisitFeature {
  outlets: { [Name in keyof Outlets]?: ComponentType<Outlets[Name]> }
  /** A tab beside "People". Once opened it stays mounted, so that a half-filled form is kept. */
  panel?: {
    id: string
    /** Marked with `phrase`. */
    title: string
    /** How many things in it await this person. */
    news?: (props: VisitProps) => number
    isShown(props: VisitProps): boolean
    Content: ComponentType<VisitProps>
  }
  /** The polls of that sitting, for the minutes. */
  pollsIn?(meeting: Uint8Array, journal: Journal): PollView[]
  /** A sentence on what the server learns from the feature, beyond its record. */
  serverLearns?: string
  /** A word for a seat's part in the feature, in the table of the server's seats. */
  seatRole?(seat: ServerRecord['seats'][number]): string | false
}

export const Features = createContext<readonly UiFeature[]>([])

export function Outlet<Name extends keyof Outlets>(props: { name: Name; with: Outlets[Name] }): ReactNode {
  return use(Features).map(({ outlets }, i) => {
    const Component: ComponentType<Outlets[Name]> | undefined = outlets[props.name]
    return Component && <Component key={i} {...props.with} />
  })
}
