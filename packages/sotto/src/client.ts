import '#installed/require-node.mjs'

export {
  type ChatMessage,
  createGuestRecord,
  createHostRecord,
  createIdentity,
  type Ending,
  GuestRecord,
  type Host,
  type HostKeys,
  HostRecord,
  type HostView,
  inviteLinkOf,
  type JamView,
  KeyFileError,
  type MeetingView,
  type MicrophoneState,
  type MuteCause,
  openKeyFile,
  type OrderView,
  Participant,
  type Person,
  type Platform,
  type Profile,
  readKeyFile,
  type RoomsView,
  sealKeyFile,
  type WaitingPerson,
  withToken,
} from '@sotto/client'
export type { CallView, Lines, LinesView, Party } from '@sotto/client'
export type { PollPlan, PollView, Tally, Vote } from '@sotto/client'
