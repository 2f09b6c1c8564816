export { type Ending, endingFor } from './transport/ending.ts'
export type { Host } from './host.ts'
export type { HostView, JamView, RoomsView } from './host-view.ts'
export type { WaitingPerson } from '@sotto/protocol'
export type { Chair } from './chair.ts'
export type { FileTransfer } from './features/features.ts'
export type { ChairView, RoomPlan } from './chair-view.ts'
export type { Recipient } from './chat-readers.ts'
export { asCsvText, toCsv } from './papers/csv.ts'
export {
  calendarFile,
  invitationText,
  type PersonalLink,
  personalLinksAsCsv,
  personalLinksOf,
} from './papers/invitation.ts'
export { minutesAsCsv, minutesAsHtml, type MinutesOptions } from './papers/minutes.ts'
export { checkRollSize, readRoll, type RollProblem } from './papers/read-roll.ts'
export { withDetails, withRoll } from './papers/preparation.ts'
export type { Attendance, AttendanceEntry } from './session/attendance.ts'
export type { RollRow } from './session/documents.ts'
export { isChair } from './session/sealed-rooms.ts'
export { Journal, type JournalEvent } from './session/visit/journal.ts'
export type { LaneMultiplexer } from './transport/fec-multiplexer.ts'
export { peek } from './peek.ts'
export { fetchCapacity, findMixer } from './transport/mixer-address.ts'
export { ConnectionProbe, type ProbeReport } from './transport/connection-probe.ts'
export type {
  ArrivalStats,
  MediaChannelEvents,
  MediaChannel,
  MediaRoute,
  MediaSocketAddress,
  Network,
  Channel,
  ChannelEvents,
} from './transport/network.ts'
export { webNetwork } from './transport/web-network.ts'
export { socketUrl } from './transport/web-socket.ts'
export type { MicrophoneState, MuteCause } from './media/microphone.ts'
export { Participant } from './participant.ts'
export type { Profile } from './session/visit/visit.ts'
export type { Platform } from './platform.ts'
export { realTime } from './runtime/clock.ts'
export {
  type HostKeys,
  KeyFileError,
  openKeyFile,
  PASSPHRASE_LENGTH,
  readKeyFile,
  sealKeyFile,
} from './session/key-file.ts'
export type { OrderView } from './session/leader/order-log.ts'
export { type ChatMessage, Conversation, type SharedFile } from './session/member/chat-message.ts'
export { UNNAMED } from './session/member/member-directory.ts'
export {
  contactKeyFor,
  createGuestRecord,
  createHostRecord,
  createIdentity,
  GuestRecord,
  HostRecord,
  Identity,
  inviteLinkOf,
  meetingOf,
  mergeRecords,
  withToken,
  withoutFeatureState,
} from './session/records.ts'
export type { MeetingView, Person, SpeakersView } from './view.ts'
export type { KeyGenerator } from './crypto/key-generator.ts'
export type { ReceiverCommand, SenderCommand, MediaPipeline, PipelineEvent } from './media/media-pipeline.ts'
export type { CryptoWorker } from './features/crypto-worker.ts'
export * from './features/features.ts'
