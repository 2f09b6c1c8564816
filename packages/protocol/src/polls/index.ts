// Polls. Members post signed statements on a bulletin board, which the server keeps and cannot read.
export * from './limits.ts'
export * from './messages.ts'
export * from './notice.ts'
export * from './question.ts'
export * from './statements.ts'
