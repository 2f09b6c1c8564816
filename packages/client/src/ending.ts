import { type CloseReason, explainLimit, EXPLANATIONS, type PassedLimit } from '@sotto/protocol'

/** `unreachable` means that no server answered, and `lost` that one did and then went. */
export type LinkEnd = CloseReason | 'busy' | 'unreachable' | 'lost'

export interface Ending {
  reason: LinkEnd | 'left' | 'failed'
  /** The cause, in words for the user. */
  message: string
}

const MESSAGES: Record<Exclude<Ending['reason'], 'failed'>, string> = {
  ...EXPLANATIONS,
  busy: 'This server is too busy to take more without spoiling the sound. Try again later, or ask its operator.',
  unreachable: 'The server could not be reached. Check your connection, and that the server is running.',
  lost: 'The connection to the server was lost.',
  left: 'You left the meeting.',
}

export function endingFor(reason: keyof typeof MESSAGES, limit?: PassedLimit): Ending {
  return { reason, message: limit ? `${MESSAGES[reason]} ${explainLimit(limit)}` : MESSAGES[reason] }
}
