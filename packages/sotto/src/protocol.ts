import '#installed/require-node.mjs'

export {
  DEFAULT_SETTINGS,
  formatInvite,
  HIDDEN_ROOM,
  type Invite,
  InviteError,
  LIMITS,
  MAIN_ROOM,
  type MeetingDetails,
  parseInvite,
  type Pin,
  SERVER_LIMITS,
  type ServerLimits,
  type ServerRecord,
  Settings,
  settingsProblem,
  type SuiteName,
  SUITES,
  SWITCHBOARD_SETTINGS,
  UserError,
  type UserErrorCode,
  withSuite,
} from '@sotto/protocol'
export { POLL_LIMITS, type Question, type Rule } from '@sotto/protocol'
