// Limits on what a meeting accepts. Lengths of text are in UTF-16 units, as a text field counts them.
import { z } from 'zod'
import { grouped, phrase, t } from './language.ts'

const KiB = 1024
const MiB = 1024 * KiB
const GiB = 1024 * MiB

/** Limits that the formats fix. */
export const LIMITS = {
  nameLength: 64,
  rooms: 16,
  roomNameLength: 40,
  timerMinutes: 600,
  chatLength: 1000,
  /** One person's chat messages that are waiting to be sent. */
  chatOutbox: 20,
  /** Chat messages that a client keeps. */
  chatHistory: 1000,
  titleLength: 80,
  doorMessageLength: 200,
  /** A pinned text, or the agenda. */
  pinLength: 2000,
  pins: 16,
  rollRows: 1000,
  /** The weight of a whole roll. */
  rollWeight: 1e9,
  rollFileBytes: MiB,
  /** The raised hands that everyone sees numbered. */
  speakersListed: 100,
  speakingSeconds: 3600,
  /** People in a meeting whose guests see only their own room. */
  privateRoomsPeople: 64,
  /** Orders that wait for the leader. */
  orderOutbox: 100,
  /** Arrivals, departures and other events that a client keeps for the minutes. */
  journalEvents: 10_000,
  fileBytes: 10 * MiB,
  fileNameLength: 200,
  /** What a server holds for one meeting, after padding, and for how long. */
  files: 32,
  meetingFileBytes: 48 * MiB,
  fileMinutes: 15,
  /** One connection's share of those files, and of those bytes. */
  fileShare: 0.5,
  /** Files that a client keeps once the server has dropped them. */
  keptFileBytes: 64 * MiB,
  coHosts: 8,
  /** The longest life of a co-host's certificate. */
  coHostHours: 24 * 30,
  /** The current invite link, and the replaced ones by which admitted people can still come back. */
  inviteLinks: 16,
  /** People whom a leader remembers while they are away. */
  absent: 4000,
  /** The latest removals that a member keeps for the next leader. */
  carriedRemovals: 256,
  /** Bounds on a session's first epoch number and on each later increase, so that numbers never run out. */
  firstEpoch: 2 ** 24,
  epochStep: 4096,
  linkLength: 4000,
  keyFileBytes: 16 * MiB,
  /** The file that names an app's mixer, and a mixer's description of itself. */
  jsonBytes: 4 * KiB,
  /** One WebSocket message. The largest real one is the snapshot of a full meeting. */
  messageBytes: 128 * KiB,
  /** One message on a data channel. A larger frame is sent in fragments. */
  frameBytes: 64 * KiB,
  /** The largest suite's ciphertext, and a header. */
  splitFrameBytes: MiB + 17,
  /** Incomplete fragmented frames that are kept for one sender. */
  splitFrames: 4,
  /** Data channels for one client, each on a connection of its own. */
  lanes: 8,
  /** Frames that a server answers in one connection test. */
  probeFrames: 600,
  /** A frame may arrive this long before its tick. */
  earlyMs: 320,
  /** The host is told how many places are left once they are this few. */
  fewPlaces: 10,
  /** Audio older than this is dropped instead of sent. */
  staleMs: 150,
} as const

interface LimitSpec {
  /** What is counted, as it reads after the number in a sentence. */
  of: string
  usual: number
  least: number
  most: number
}

function limit(of: string, usual: number, least = 1, most = 2 ** 40): LimitSpec {
  return { of, usual, least, most }
}

/** Limits that an operator can set. A rate allows a burst of `BURST_SECONDS` worth. */
export const SERVER_LIMITS = {
  meetings: limit(phrase('meetings at once'), 500),
  meetingsPerAddress: limit(phrase('meetings opened from one address'), 50),
  connections: limit(phrase('connections at once'), 20_000),
  connectionsPerAddress: limit(phrase('connections from one address'), 2500),
  connectionsPerSecond: limit(phrase('new connections a second from one address'), 50),
  entrySeconds: limit(phrase('seconds for a new connection to name its meeting'), 15),
  probes: limit(phrase('connection tests at once'), 20, 0),
  // A suite's noise may set a lower bound.
  people: limit(phrase('people in one meeting'), 2048, 1, 16_384),
  waiting: limit(phrase('people waiting for one meeting'), 500, 1, 2048),
  waitingPerAddress: limit(phrase('people from one address waiting for one meeting'), 250),
  messageBytes: limit(phrase('bytes in one message'), LIMITS.messageBytes, 64 * KiB, LIMITS.messageBytes),
  messagesPerSecond: limit(phrase('messages a second from one client'), 50, 5),
  framesPerSecond: limit(phrase('frames of sound a second from one client'), 200, 25),
  // A leader who exceeds this is throttled, not disconnected.
  leaderBytesPerSecond: limit(phrase("bytes a second of one leader's masks and orders"), 12 * MiB, 256 * KiB),
  // The mixing kernel is 32-bit WebAssembly, and can address only 4 GiB in all.
  maskBytes: limit(phrase("bytes of memory for one meeting's masks"), 2 * GiB, 1, 3 * GiB),
  maskBytesPerAddress: limit(
    phrase('bytes of memory for the masks of meetings opened from one address'),
    2 * GiB,
  ),
  allMaskBytes: limit(phrase("bytes of memory for all meetings' masks"), 6 * GiB),
  fileBytesPerAddress: limit(
    phrase('bytes of memory for the files of meetings opened from one address'),
    256 * MiB,
  ),
  allFileBytes: limit(phrase("bytes of memory for all meetings' shared files"), GiB, 0),
  backlogBytes: limit(phrase('bytes of unsent messages for one client'), 4 * MiB, 256 * KiB),
  frameBacklogBytes: limit(phrase('bytes of unsent sound for one client'), 256 * KiB, 64 * KiB, 16 * MiB),
  // Names and chat are encrypted, so the server only announces these two limits, and clients apply them.
  nameLength: limit(phrase('characters in a name'), LIMITS.nameLength, 1, LIMITS.nameLength),
  chatLength: limit(phrase('characters in a chat message'), LIMITS.chatLength, 1, LIMITS.chatLength),
} as const

export const BURST_SECONDS = 10

export type LimitName = keyof typeof SERVER_LIMITS
export type ServerLimits = Record<LimitName, number>

export const LIMIT_NAMES = Object.keys(SERVER_LIMITS) as LimitName[]

export const DEFAULT_SERVER_LIMITS = Object.fromEntries(
  LIMIT_NAMES.map((name) => [name, SERVER_LIMITS[name].usual]),
) as ServerLimits

export function limitProblem(name: LimitName, value: number): string | undefined {
  const { of, least, most } = SERVER_LIMITS[name]
  if (Number.isInteger(value) && value >= least && value <= most) return undefined
  return `The limit on ${of} is a whole number from ${least} to ${most}.`
}

export const AnnouncedLimits = z.object({
  nameLength: z.int().min(1).max(LIMITS.nameLength),
  chatLength: z.int().min(1).max(LIMITS.chatLength),
  /** Present if the operator has lowered it. */
  messageBytes: z.int().min(SERVER_LIMITS.messageBytes.least).max(LIMITS.messageBytes).optional(),
})
export type AnnouncedLimits = z.infer<typeof AnnouncedLimits>

export const ExceededLimit = z.object({ name: z.literal(LIMIT_NAMES), value: z.int().min(0) })
export type ExceededLimit = z.infer<typeof ExceededLimit>

export function explainLimit({ name, value }: ExceededLimit): string {
  return t('This server allows at most {most} {what}.', {
    most: grouped(value),
    what: t(SERVER_LIMITS[name].of),
  })
}
