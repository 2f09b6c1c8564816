import {
  type CloseReason,
  DismissReason,
  explainLimit,
  CLOSE_EXPLANATIONS,
  type ExceededLimit,
  phrase,
  t,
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
  busy: phrase(
    'This server is too busy to take more without spoiling the sound. Try again later, or ask its operator.',
  ),
  unreachable: phrase(
    'The server could not be reached. Check your connection, and that the server is running.',
  ),
  lost: phrase('The connection to the server was lost.'),
  left: phrase('You left the meeting.'),
}

/** Whether this reason is a leader's decision, and so must be signed. A server can be `full` by itself. */
export function needsSignature(reason: DisconnectReason): boolean {
  return reason === 'ended' || (reason !== 'full' && DismissReason.safeParse(reason).success)
}

/** The limit that was exceeded, or a more specific message from this client. */
export type EndDetail = ExceededLimit | string

export function endingFor(reason: keyof typeof MESSAGES, detail?: EndDetail): Ending {
  if (typeof detail === 'string') return { reason, message: detail }
  const message = t(MESSAGES[reason])
  return { reason, message: detail ? `${message} ${explainLimit(detail)}` : message }
}
