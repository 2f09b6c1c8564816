import type { Benchmark } from '../support/benchmark.ts'

export const pollBenchmark: Benchmark = {
  about: 'whole polls with 3 to 8 trustees: time to make the key and to open, error, sizes and flooding',
  options: { voters: ['how many', 100] },
  load: () => import('./poll.ts'),
}
