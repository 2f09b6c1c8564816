import { mkdir } from 'node:fs/promises'
import { cpus } from 'node:os'
import { join } from 'node:path'
import { checkWritable, CommandError, replaceFile } from '@sotto/cli/testing'
import { Command, InvalidArgumentError } from 'commander'
import { privateLineBenchmark } from './lines/index.ts'
import { pollBenchmark } from './polls/index.ts'
import type { Benchmark } from './support/benchmark.ts'
import { stolenMs } from './support/resources.ts'

const BENCHMARKS: Record<string, Benchmark> = {
  mixer: {
    about:
      'the mixer beside its baselines, how many people it mixes on one CPU core, and its growth in time and memory',
    load: () => import('./mixer.ts'),
  },
  suites: {
    about: 'bytes, time, error, delay and largest meeting of every suite, beside the papers and AES',
    options: { seconds: ['how long to time each suite, from 1 to 120', 6] },
    argument: [
      '[words...]',
      'measure only the suites whose names contain one of these, such as compact-128 or brp',
    ],
    load: () => import('./suites.ts'),
  },
  load: {
    about: "the whole server's people for each CPU core, and whether their frames are right and on time",
    options: {
      people: ['how many', 100],
      seconds: ['how long to measure', 60],
      'send-ahead': ["how many ms before its tick a frame aims to arrive; the default is a tab's", 6],
    },
    load: () => import('./load.ts'),
  },
  cluster: {
    about:
      'a meeting across real nodes and NATS: wrong frames, added delay, traffic, and recovery from a dead node',
    options: { nodes: ['how many nodes', 3] },
    load: () => import('./cluster.ts'),
  },
  hops: {
    about: 'a message through 1 and 50 hops that compute on it, under CKKS, AES and the compact suite',
    options: { repeats: ['runs for each length', 3] },
    load: () => import('./hops.ts'),
  },
  plan: {
    about: 'a simulation of a very large meeting on the real cores: nodes, bandwidth, load, noise and delay',
    options: { people: ['how many', 10_000] },
    load: () => import('./plan.ts'),
  },
  'private-line': privateLineBenchmark,
  poll: pollBenchmark,
  noise: {
    about: 'exactness and noise at the largest meeting with mutes and rooms, and for 2,048 with mutes alone',
    load: () => import('./noise.ts'),
  },
  console: {
    about: 'how soon mutes and rooms take effect, for 30 people on uplinks of 20 and 2 Mbit/s',
    load: () => import('./console.ts'),
  },
  bandwidth: {
    about: "what a guest's tab sends and receives, with packet headers",
    load: () => import('./bandwidth.ts'),
  },
  network: {
    about: 'delay and loss from one tab to another on bad links, beside a plain Opus call',
    load: () => import('./network.ts'),
  },
  quality: {
    about: 'PESQ and SNR of encrypted mixes, and PESQ from one tab to another',
    argument: ['<files...>', 'WAV files of speech'],
    load: () => import('./quality.ts'),
  },
  echo: {
    about: 'how much of what a tab plays comes back from its microphone, in Chromium and Firefox',
    load: () => import('./echo.ts'),
  },
  tab: {
    about:
      "a guest's time to the waiting room, their tab's processor time beside Opus's, its memory, and its sound on a busy core",
    options: { minutes: ['how long to stay', 1] },
    load: () => import('./tab.ts'),
  },
  faults: {
    about: 'how soon sound is back after the worker and the server are killed',
    load: () => import('./faults.ts'),
  },
  flood: {
    about: 'what a client that floods, stalls or sends garbage does to another meeting',
    load: () => import('./flood.ts'),
  },
  soak: {
    about: "the server's memory while people come and go",
    options: { minutes: ['how long to run', 3] },
    load: () => import('./soak.ts'),
  },
  meetings: {
    about: 'random meetings, checked against a plain model of who should hear whom',
    options: { count: ['how many meetings', 500], seed: ['the seed of the first', 1] },
    load: () => import('./meetings.ts'),
  },
  cheating: {
    about:
      'random meetings on a server that cheats, with altered members and old devices, held to four promises',
    options: { count: ['how many meetings', 1000], seed: ['the seed of the first', 1] },
    load: () => import('./cheating.ts'),
  },
  fuzz: {
    about: 'crashes, hangs and growth in memory of every parser and of a whole client, on mutated inputs',
    options: { count: ['inputs for each parser', 100_000], seed: ['chooses the inputs', 1] },
    load: () => import('./fuzz.ts'),
  },
}

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Give a whole number of up to nine digits.')
  return Number(text)
}

function formatResults(figures: object, indent = ''): string[] {
  return Object.entries(figures).flatMap(([key, value]: [string, unknown]) =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? [`${indent}${key}`, ...formatResults(value, `${indent}  `)]
      : [`${(indent + key).padEnd(36)} ${String(value)}`],
  )
}

/** Makes sure that the plots can be saved, so that a bad folder fails before a long run instead of after it. */
async function preparePlots(folder: string, name: string): Promise<void> {
  await mkdir(folder, { recursive: true }).catch((error: NodeJS.ErrnoException) => {
    const inTheWay = error.code === 'EEXIST' || error.code === 'ENOTDIR'
    throw new CommandError(
      `Cannot make the folder ${folder}: ${inTheWay ? 'a file is in the way' : error.message}.`,
    )
  })
  await checkWritable(join(folder, `${name}.svg`))
}

const bench = new Command('npm run -s bench --').description("Sotto's benchmarks")
for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
  const command: Command = bench
    .command(name)
    .description(benchmark.about)
    .option('--json', 'print one JSON object, and nothing else, on stdout')
    .option('--plots <folder>', "write the benchmark's plots there as SVG, if it draws any")
    .action(async () => {
      const { json, plots: folder, ...options } = command.opts<{ json?: boolean; plots?: string }>()
      const module = await benchmark.load()
      if (folder !== undefined) {
        if (!module.plots) throw new CommandError(`The benchmark ${name} draws no plots.`)
        await preparePlots(folder, name)
      }
      const machine = { cpu: cpus()[0]?.model, cores: cpus().length, node: process.version }
      const stolenBefore = stolenMs()
      const measured = await module.run(options as never, command.args)
      const figures = {
        benchmark: name,
        machine: { ...machine, stolenMs: stolenMs() - stolenBefore },
        ...measured,
      }
      console.log(json ? JSON.stringify(figures) : formatResults(figures).join('\n'))
      if (folder === undefined) return
      for (const [plot, svg] of Object.entries(module.plots!(figures as never)))
        await replaceFile(join(folder, `${plot}.svg`), Buffer.from(svg))
    })
  if (benchmark.argument) command.argument(...benchmark.argument)
  for (const [flag, [about, usual]] of Object.entries(benchmark.options ?? {}))
    command.option(`--${flag} <N>`, about, wholeNumber, usual)
  for (const [flag, about] of Object.entries(benchmark.outputs ?? {}))
    command.option(`--${flag} <file>`, about)
}
try {
  await bench.parseAsync()
} catch (error) {
  if (!(error instanceof CommandError)) throw error
  bench.error(error.message)
}
