import type { Benchmark } from '../support/benchmark.ts'

export const privateLineBenchmark: Benchmark = {
  about:
    'delay on private lines between bots, and the three methods of retrieval from 32 to 32,768 mailboxes',
  options: { clients: ['how many, all in calls', 32], seconds: ['how long to measure', 30] },
  load: () => import('./private-line.ts'),
}
