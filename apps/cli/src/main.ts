import {
  ALL_BATCH_TIMES_MS,
  DEFAULT_SETTINGS,
  ELGAMAL_SUITES,
  InviteError,
  isElGamal,
  SAMPLE_RATES,
  SECURITY_LEVELS,
  SUITES,
  UserError,
} from '@sotto/protocol'
import { Command, InvalidArgumentError, Option } from 'commander'
import type { BotOptions } from './bot/bot.ts'
import type { MixOptions } from './mix/mix.ts'
import { addPollCommands } from './polls/command.ts'
import { addServeFlags, type ServeOptions } from './serve/flags.ts'
import { CommandError, printStatus } from './terminal.ts'
import type { ExportOptions } from './web-export/export-web.ts'

function oneOf(flags: string, description: string, values: readonly number[], fallback?: number): Option {
  const choices = values.join(', ')
  return new Option(flags, `${description}: ${choices}`).default(fallback).argParser((text) => {
    if (!values.includes(Number(text))) throw new InvalidArgumentError(`Choose one of ${choices}.`)
    return Number(text)
  })
}

function meetingSuite(description: string): Option {
  const option = new Option('--suite <name>', description).choices(SUITES)
  const choose = option.parseArg!.bind(option)
  return option.argParser((name, previous) => {
    if (!isElGamal(name)) return choose(name, previous)
    throw new InvalidArgumentError(
      'ElGamal decrypts more slowly than people speak, so no meeting uses it. It works in `sotto mix`.',
    )
  })
}

function seconds(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 86_400))
    throw new InvalidArgumentError('Give seconds, up to 86400.')
  return Number(text)
}

// Each command is imported on demand, so that a server's process never loads the code that holds keys.
const sotto = new Command('sotto')
  .description('Audio meetings whose server mixes the voices without being able to hear them.')
  .showHelpAfterError('Add --help to see how it is used.')

const serve = sotto
  .command('serve')
  .description('serve the app and the mixer')
  .action(async (options: ServeOptions) => (await import('./serve/serve.ts')).serve(options))
addServeFlags(serve)

sotto
  .command('doctor')
  .description('check a server with a short meeting, and say how to mend what fails')
  .argument('[url]', "the app's address; without it, only this machine's installation is checked")
  .addOption(new Option('--token <secret>', "the server's token, if it has one").env('SOTTO_TOKEN'))
  .action(async (url: string | undefined, options: { token?: string }) =>
    (await import('./doctor/doctor.ts')).doctor(url, options),
  )

sotto
  .command('bot')
  .description('join a meeting, to play a file or record what is said')
  .argument('<invite link>', 'the whole link, in quotes')
  .option('--name <X>', 'name on the roster', 'Bot')
  .option('--play <in.wav>', 'speak this file, and then leave unless recording')
  .option('--record <out.wav>', 'write what the others say, until stopped; an earlier file is kept')
  .option('--loop', 'play the file again and again')
  .option('--duration <seconds>', 'leave this long after joining', seconds)
  .option(
    '--alone <seconds>',
    'stop recording or looping after this long with nobody else but bots',
    seconds,
    300,
  )
  .addOption(meetingSuite('join only if the host has chosen this suite'))
  .action(async (link: string, options: BotOptions) => (await import('./bot/bot.ts')).bot(link, options))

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
      .choices([...SUITES, ...ELGAMAL_SUITES])
      .default(DEFAULT_SETTINGS.suite),
  )
  .action(async (files: string[], options: MixOptions) => (await import('./mix/mix.ts')).mix(files, options))

addPollCommands(sotto)

sotto
  .command('export-web')
  .description('write the app as static files, for a host apart from the mixer')
  .argument('<folder>', 'a new or empty folder, or an earlier export')
  .option('--mixer <url>', "the mixer's address (default: the app's own)")
  .option('--app <url>', 'where the files will be served, to check it and to print the flag for the mixer')
  .action(async (folder: string, options: ExportOptions) =>
    (await import('./web-export/export-web.ts')).exportWeb(folder, options),
  )

sotto
  .command('check-web')
  .description("work out an exported app's hash, and compare it")
  .argument('<folder or url>', "the files, or the app's address")
  .option('--expect <hash>', 'the hash that it must have (default: that of the app in this copy of Sotto)')
  .action(async (place: string, options: { expect?: string }) =>
    (await import('./web-export/check-web.ts')).checkWeb(place, options),
  )

// The launcher in scripts/ has already fetched everything, since this file cannot run without it.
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
  if (!(error instanceof CommandError || error instanceof UserError || error instanceof InviteError))
    throw error
  printStatus(`sotto: ${error.message}`)
  process.exitCode = 1
}
