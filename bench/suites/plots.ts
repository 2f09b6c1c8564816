import type { Figures, SuiteFigures } from '../suites.ts'
import { barChart, lineChart } from '../support/charts.ts'
import { mixerMs } from './real-time.ts'

/** A chart stays legible with up to seven series. These are the quickest of each kind at 128 bits. */
const IN_LINES = /^(compact-128-|bfv-128-(basic|ssm)|ckks-128-(ssm|brp))/

export function plots({ suites, aes, batchMs }: Figures): Record<string, string> {
  const categories = Object.keys(suites)
  const series = (
    name: string,
    value: (suite: SuiteFigures) => number,
  ): { name: string; values: number[] } => ({
    name,
    values: Object.values(suites).map(value),
  })
  const lines = Object.entries(suites)
    .filter(([name]) => categories.length <= 7 || IN_LINES.test(name))
    .map(([name, { batches }]) => ({
      name,
      points: Object.entries(batches)
        .map(([ms, { largestMeeting }]): [number, number] => [Number.parseInt(ms), largestMeeting])
        .filter(([, people]) => people > 0),
    }))
    .filter(({ points }) => points.length > 0)

  return {
    'suites-bytes': barChart({
      title: `One frame of ${batchMs} ms`,
      unit: 'KB',
      categories,
      series: [
        series('Up', ({ upBytes }) => upBytes / 1000),
        series('Down', ({ downBytes }) => downBytes / 1000),
      ],
      reference: { label: 'AES, one voice', value: aes[128].bytes / 1000 },
    }),
    'suites-time': barChart({
      title: `CPU time for one person's frame of ${batchMs} ms`,
      unit: 'Milliseconds',
      categories,
      series: [
        series('Mixer: check, add and render', ({ typicalMs }) => mixerMs(typicalMs)),
        series('Member: encrypt and decrypt', ({ typicalMs }) => typicalMs.encrypt + typicalMs.decrypt),
      ],
      reference: { label: 'One batch time', value: batchMs },
    }),
    ...(lines.length > 0 && {
      'suites-people': lineChart({
        title: 'The largest meeting that one CPU core could mix, with no transport',
        x: { label: 'Batch time in ms (log scale)', type: 'log', ticks: [10, 20, 30, 40, 80, 150] },
        unit: 'People',
        series: lines,
      }),
    }),
  }
}
