// Secret polls. The server adds the encrypted ballots, and trustees who share the key decrypt only the total.
export * from './messages.ts'
export * from './notice.ts'
export * from './sealed.ts'
