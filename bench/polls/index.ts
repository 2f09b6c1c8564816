import type { Benchmark } from '../support/benchmark.ts'

export const pollBenchmark: Benchmark = {
  about: 'whole polls with 3 to 8 trustees: time to open and to verify, sizes, and gaps in the sound',
  options: { voters: ['how many', 100] },
  outputs: { save: 'write the record of the first poll there' },
  load: () => import('./poll.ts'),
}
