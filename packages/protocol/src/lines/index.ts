// Private lines: calls that hide from the server who talks to whom, after Ahmad et al., "Addra" (OSDI 2021).
// Everyone writes to a mailbox of their own, and reads another by private information retrieval (PIR).
export * from './dial.ts'
export * from './frames.ts'
export * from './messages.ts'
export * from './rounds.ts'
