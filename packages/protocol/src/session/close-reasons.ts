import { z } from 'zod'
import { keyOf } from '../wire/encoding.ts'
import { phrase } from '../wire/language.ts'

/** Why a leader sends someone away. The leader signs it, so that a server cannot invent one. */
export const DismissReason = z.enum([
  'denied',
  'removed',
  'locked',
  'wrong-link',
  'old-link',
  'replaced',
  'full',
])
export type DismissReason = z.infer<typeof DismissReason>

export const CLOSE_EXPLANATIONS = {
  denied: phrase('The host did not let you in.'),
  removed: phrase('The host removed you from the meeting.'),
  locked: phrase('This meeting is locked. Ask the host to unlock it.'),
  'wrong-link': phrase(
    'This link is wrong: its secret does not open this meeting. Ask the host for the current link.',
  ),
  'old-link': phrase('The host has replaced this link. Ask them for the new one.'),
  replaced: phrase('You joined this meeting from another tab or device, so this one has left it.'),
  full: phrase('This meeting is full: it has as many people as it can mix.'),
  ended: phrase('This meeting has ended.'),
  'not-the-host': phrase("The server did not accept this key as the meeting's host key."),
  'other-settings': phrase('This meeting is already running with other settings.'),
  token: phrase(
    'This server opens a meeting only with a token from its operator. Yours is missing or wrong.',
  ),
  limit: phrase('A limit was reached.'),
  'media-failed': phrase(
    'The server answers, but no sound came from it, by WebRTC or by WebSocket. Try again, or try another network.',
  ),
  shutdown: phrase('The server was stopped.'),
  version: phrase('The server runs another version of Sotto.'),
}
export const CloseReason = keyOf(CLOSE_EXPLANATIONS)
export type CloseReason = z.infer<typeof CloseReason>
