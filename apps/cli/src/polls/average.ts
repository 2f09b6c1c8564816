import { rounded } from '@sotto/client'
import { parseBaseUrl, parseInvite, POLL_LIMITS } from '@sotto/protocol'
import { backUpIfInput, checkWritable, replaceFile } from '../files.ts'
import { readUrl } from '../read-url.ts'
import { CommandError, printStatus } from '../terminal.ts'
import type { CsvOptions } from './csv/parse-rows.ts'
import { readVector } from './csv/read-vector.ts'
import { hostAverage, joinAverage } from './in-meeting.ts'
import { averageParts } from './in-process.ts'
import type { Party, Tallies } from './party.ts'

/** Wide defaults, since parties in a meeting cannot see each other's numbers to choose tighter ones. */
const DEFAULT_BOUNDS = { max: 1e6, maxWeight: 1000 }
const COARSE_PRECISION = 1e-4

export interface AverageOptions extends CsvOptions {
  weights?: number[]
  host?: string
  parties?: number
  join?: string
  name: string
  max?: number
  maxWeight?: number
  token?: string
  output?: string
  json?: boolean
  yes?: boolean
}

export async function average(files: string[], options: AverageOptions): Promise<void> {
  const { weights, output, json } = options
  if (weights && weights.length !== files.length)
    throw new CommandError(`Give one weight for each file: there are ${weights.length} for ${files.length}.`)
  if (output) await checkWritable(output)
  const parties: Party[] = []
  for (const [i, file] of files.entries())
    parties.push({ values: await readVector(file, options), weight: weights?.[i] ?? 1 })

  const tallies = await ((options.host ?? options.join)
    ? averageInMeeting(parties, options)
    : averageOfFiles(parties, files))
  if (tallies.some(({ averages }) => !averages))
    throw new CommandError('The weights are too small beside --max-weight to divide by.')
  const precision = Math.max(...tallies.map((tally) => tally.precision!))
  const averages = tallies.flatMap((tally) => tally.averages!.map((value) => rounded(value, precision)))
  const { voted, weight } = tallies[0]!
  const totalWeight = Number(weight.toPrecision(6))
  const result = { version: 1, parties: voted, totalWeight, precision, averages }
  const text = `${json ? JSON.stringify(result) : averages.join('\n')}\n`
  printStatus(`The average of ${voted} parties, to within ${precision.toPrecision(1)} before rounding.`)
  if (options.host && precision > COARSE_PRECISION)
    printStatus('A lower --max or --max-weight gives more digits.')
  if (!output) return void process.stdout.write(text)
  await backUpIfInput(output, files)
  await replaceFile(output, Buffer.from(text))
}

function averageOfFiles(parties: Party[], files: string[]): Promise<Tallies> {
  const { least, most } = POLL_LIMITS.voters
  if (parties.length < least || parties.length > most)
    throw new CommandError(
      `Give from ${least} to ${most} files, one for each party, or one file with --host or --join.`,
    )
  const mismatch = parties.findIndex(({ values }) => values.length !== parties[0]!.values.length)
  if (mismatch >= 0)
    throw new CommandError(
      `${files[0]} has ${parties[0]!.values.length} numbers, and ${files[mismatch]} has ${parties[mismatch]!.values.length}.`,
    )
  const max = Math.max(...parties.map(largestIn)) || 1
  if (max > POLL_LIMITS.magnitude)
    throw new CommandError(`A number can be at most ±${POLL_LIMITS.magnitude.toLocaleString('en')}.`)
  return averageParts(parties, { max, maxWeight: Math.max(1, ...parties.map(({ weight }) => weight)) })
}

function averageInMeeting([party, ...others]: Party[], options: AverageOptions): Promise<Tallies> {
  const profile = { name: options.name, asks: !options.yes && process.stdin.isTTY && process.stderr.isTTY }
  const { join, parties, token, max = DEFAULT_BOUNDS.max } = options
  if (others.length > 0) throw new CommandError('With --host or --join, give only your own file.')
  if (join) return joinAverage(profile, party!, parseInvite(join))

  const maxWeight = options.maxWeight ?? (options.weights ? DEFAULT_BOUNDS.maxWeight : 1)
  if (!parties)
    throw new CommandError('With --host, say with --parties how many take part, yourself included.')
  if (largestIn(party!) > max) throw new CommandError(`You have a number beyond ±${max}. Raise --max.`)
  if (party!.weight > maxWeight)
    throw new CommandError(`Your weight is above ${maxWeight}. Raise --max-weight.`)
  if (parties * maxWeight > POLL_LIMITS.totalWeight)
    throw new CommandError(
      `--parties times --max-weight can be at most ${POLL_LIMITS.totalWeight.toLocaleString('en')}.`,
    )
  const url = readUrl('--host', options.host!, parseBaseUrl).href
  return hostAverage(profile, party!, { url, parties, token, max, maxWeight })
}

const largestIn = ({ values }: Party): number =>
  values.reduce((most, value) => Math.max(most, Math.abs(value)), 0)
