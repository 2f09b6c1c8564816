import {
  ALL_BATCH_TIMES_MS,
  DEFAULT_SETTINGS,
  LIMIT_NAMES,
  type LimitName,
  limitProblem,
  SAMPLE_RATES,
  SECURITY_LEVELS,
  SERVER_LIMITS,
  SUITES,
} from '@sotto/protocol'
import { Command, InvalidArgumentError, Option } from 'commander'
import type { BotOptions } from './bot.ts'
import type { MixOptions } from './mix.ts'
import type { ServeOptions } from './serve.ts'
import { say, UserError } from './terminal.ts'

function oneOf(flags: string, description: string, values: readonly number[], fallback?: number): Option {
  const choices = values.join(', ')
  return new Option(flags, `${description}: ${choices}`).default(fallback).argParser((text) => {
    if (!values.includes(Number(text))) throw new InvalidArgumentError(`Choose one of ${choices}.`)
    return Number(text)
  })
}

function limit(name: LimitName): Option {
  const { of, usual } = SERVER_LIMITS[name]
  const flag = `--max-${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} <N>`
  return new Option(flag, of)
    .helpGroup('Limits:')
    .default(usual)
    .argParser((text) => {
      const problem = limitProblem(name, /^\d+$/.test(text) ? Number(text) : NaN)
      if (problem) throw new InvalidArgumentError(problem)
      return Number(text)
    })
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('A port is a number up to 65535.')
  return Number(text)
}

function between(least: number, most: number): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) < least || Number(text) > most)
      throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`)
    return Number(text)
  }
}

function seconds(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 86_400))
    throw new InvalidArgumentError('Give seconds, up to 86400.')
  return Number(text)
}

// Each command loads its own module, so that a server's process never loads the code that holds keys.
const sotto = new Command('sotto')
  .description('Audio meetings whose server mixes the voices without being able to hear them.')
  .showHelpAfterError('Add --help to see how it is used.')

const serve = sotto
  .command('serve')
  .description('serve the app and the mixer')
  .option('--port <N>', 'TCP port of the app, and UDP port of the sound; 0 picks a free one', port, 3000)
  .option(
    '--tcp-port <N>',
    'TCP port of the sound, for clients whose UDP is blocked (default: --port + 10000)',
    port,
  )
  .option('--host <address>', 'address to listen on', 'localhost')
  .option('--announce <address>', 'address that clients send sound to, if it is not --host')
  .option('--mixing-threads <N>', 'the most threads that mix (default: one for each core)', between(1, 256))
  .option('--media-workers <N>', 'mediasoup workers, each on the next two ports', between(1, 64), 1)
  .option('--max-load-percent <N>', 'how busy to get before refusing newcomers', between(1, 10_000), 80)
  .option('--allow-origin <origins...>', "origins whose pages may connect, besides the server's own")
  .addOption(new Option('--token <secret>', 'let only hosts who know this open meetings').env('SOTTO_TOKEN'))
  .action(async (options: ServeOptions) => (await import('./serve.ts')).serve(options))
for (const name of LIMIT_NAMES) serve.addOption(limit(name))

sotto
  .command('bot')
  .description('join a meeting, to play a file or record what is said')
  .argument('<invite link>', 'the whole link, in quotes')
  .option('--name <X>', 'name on the roster', 'Bot')
  .option('--play <in.wav>', 'speak this file, and then leave unless recording')
  .option('--record <out.wav>', 'write what the others say, until stopped')
  .option('--loop', 'play the file again and again')
  .option('--duration <seconds>', 'leave this long after joining', seconds)
  .addOption(new Option('--suite <name>', 'join only if the host has chosen this suite').choices(SUITES))
  .action(async (link: string, options: BotOptions) => (await import('./bot.ts')).bot(link, options))

sotto
  .command('mix')
  .description('encrypt, mix and decrypt WAV files, with no network')
  .argument('<files...>', 'WAV files, or - for standard input')
  .requiredOption('-o, --output <out.wav>', 'where to write the mix, as 16-bit mono')
  .addOption(oneOf('--rate <Hz>', "the meeting's rate", SAMPLE_RATES, DEFAULT_SETTINGS.sampleRate))
  .addOption(
    oneOf(
      '--batch <ms>',
      'batch time, over 40 in classic suites only',
      ALL_BATCH_TIMES_MS,
      DEFAULT_SETTINGS.batchMs,
    ),
  )
  .addOption(
    oneOf(
      '--level <bits>',
      "security level, if the suite's name has none (128 unless given)",
      SECURITY_LEVELS,
    ),
  )
  .addOption(
    new Option('--suite <name>', 'how the sound is encrypted')
      .choices(SUITES)
      .default(DEFAULT_SETTINGS.suite),
  )
  .action(async (files: string[], options: MixOptions) => (await import('./mix.ts')).mix(files, options))

// The launcher in scripts/ has done the fetching by now, since this file cannot run before it.
sotto
  .command('prepare')
  .description('fetch now what a first start would fetch, and say where it is')
  .action(() => {
    console.log(`Node: ${process.execPath}`)
    console.log(`mediasoup's worker: ${process.env.MEDIASOUP_WORKER_BIN}`)
  })

try {
  await sotto.parseAsync()
} catch (error) {
  if (!(error instanceof UserError)) throw error
  say(`sotto: ${error.message}`)
  process.exitCode = 1
}
