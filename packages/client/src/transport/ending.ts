import {
  type CloseReason,
  DismissReason,
  explainLimit,
  CLOSE_EXPLANATIONS,
  type ExceededLimit,
} from '@sotto/protocol'

/** `unreachable`: no server answered. `lost`: one did, and the connection then broke. */
export type DisconnectReason = CloseReason | 'busy' | 'unreachable' | 'lost'

export interface Ending {
  reason: DisconnectReason | 'left' | 'failed'
  /** The cause, in words for the user. */
  message: string
}

const MESSAGES: Record<Exclude<Ending['reason'], 'failed'>, string> = {
  ...CLOSE_EXPLANATIONS,
  busy: 'This server is too busy to take more without spoiling the sound. Try again later, or ask its operator.',
  unreachable: 'The server could not be reached. Check your connection, and that the server is running.',
  lost: 'The connection to the server was lost.',
  left: 'You left the meeting.',
}

/** Whether this reason is a leader's decision, and so must be signed. A server can be `full` by itself. */
export function needsSignature(reason: DisconnectReason): boolean {
  return reason === 'ended' || (reason !== 'full' && DismissReason.safeParse(reason).success)
}

/** The limit that was exceeded, or a more specific message from this client. */
export type EndDetail = ExceededLimit | string

export function endingFor(reason: keyof typeof MESSAGES, detail?: EndDetail): Ending {
  if (typeof detail === 'string') return { reason, message: detail }
  return { reason, message: detail ? `${MESSAGES[reason]} ${explainLimit(detail)}` : MESSAGES[reason] }
}
