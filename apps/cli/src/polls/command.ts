import { POLL_LIMITS } from '@sotto/protocol'
import { type Command, InvalidArgumentError, Option } from 'commander'
import type { AverageOptions } from './average.ts'

function positive(most: number, least = 0): (text: string) => number {
  return (text) => {
    const value = Number(text)
    const whole = least > 0
    if (value > 0 && value >= least && value <= most && (!whole || Number.isInteger(value))) return value
    throw new InvalidArgumentError(
      `Give ${whole ? `a whole number from ${least}` : 'a number above 0, up'} to ${most.toLocaleString('en')}.`,
    )
  }
}

export function addPollCommands(sotto: Command): void {
  addAverageCommand(sotto)
  sotto
    .command('verify')
    .description("check every proof, signature and sum in a poll's record, with no network")
    .argument('<file>', 'the record, or - for standard input')
    .action(async (file: string) => (await import('./verify.ts')).verify(file))
}

function addAverageCommand(sotto: Command): void {
  const { voters, totalWeight, magnitude } = POLL_LIMITS
  const forHost = (flags: string, about: string, parse: (text: string) => number): Option =>
    new Option(flags, `with --host: ${about}`).argParser(parse).conflicts('join')
  const host = new Option('--host <url>', 'meet the other parties on this server, and print their link')
  const maxHelp = "the most that anyone's number can be, either way (default: 1000000)"
  const maxWeightHelp = "the most that anyone's weight can be (default: 1, or 1000 with --weights)"
  sotto
    .command('average')
    .description("average several parties' numbers under a joint key, which opens nothing else")
    .argument('<files...>', 'CSV files with one column or one row of numbers, or - for standard input')
    .option('--weights <list>', 'one for each file, such as 120,80,45', (text) =>
      text.split(',').map(positive(totalWeight)),
    )
    .option('--column <name>', 'its heading or its number, if a file has several')
    .addOption(new Option('--decimal <mark>', 'if a file leaves it open').choices(['.', ',']))
    .option('-o, --output <out.csv>', 'where to write the averages (default: standard output)')
    .option('--json', 'write one JSON object, with the precision too')
    .addOption(host.conflicts('join'))
    .option('--join <link>', 'take part in an average that someone else hosts')
    .option('--name <X>', 'how the other parties see you', 'Party')
    .option('--yes', 'on a terminal, send your numbers without asking first')
    .addOption(forHost('--parties <N>', 'how many, yourself included', positive(voters.most, voters.least)))
    .addOption(forHost('--max <N>', maxHelp, positive(magnitude)))
    .addOption(forHost('--max-weight <N>', maxWeightHelp, positive(totalWeight, 1)))
    .addOption(
      new Option('--token <secret>', "with --host: the server's token, if it has one").env('SOTTO_TOKEN'),
    )
    .action(async (files: string[], options: AverageOptions) =>
      (await import('./average.ts')).average(files, options),
    )
}
