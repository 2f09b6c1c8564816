export { LineClient } from './line-client.ts'
export { LineLeader } from './line-leader.ts'
export { Lines } from './lines.ts'
export type { CallView, LinesView, Party } from './lines-view.ts'
