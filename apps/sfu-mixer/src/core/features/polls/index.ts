import type { Feature } from '../../meeting/feature.ts'
import { PollRelay } from './poll-relay.ts'

export const polls: Feature = { attach: (meeting) => new PollRelay(meeting) }
