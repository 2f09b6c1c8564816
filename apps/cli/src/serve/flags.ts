// The flags of `sotto serve`. Each has an environment variable, such as SOTTO_TCP_PORT, which it overrides.
import { LIMIT_NAMES, type LimitName, limitProblem, SERVER_LIMITS } from '@sotto/protocol'
import type { ServerOptions } from '@sotto/sfu-mixer'
import { type Command, InvalidArgumentError, Option } from 'commander'
import { CommandError, printStatus } from '../terminal.ts'

type LimitFlags = Record<`max${Capitalize<LimitName>}`, number>

/** A flag that is named as one of the server's options is passed on as it is. */
export interface ServeOptions extends Omit<ServerOptions, 'turn' | 'cluster'>, LimitFlags {
  announce?: string[]
  trustProxy?: string[]
  allowOrigin?: string[]
  cert?: string
  key?: string
  selfSigned?: boolean
  stateDir?: string
  turn?: string[]
  turnSecret?: string
  cluster?: string[]
  nodeUrl?: string
  clusterUrl?: string
  clusterDomain?: string
  clusterName?: string
  clusterReplicas?: number
  clusterCreds?: string
  clusterCa?: string
  clusterCert?: string
  clusterKey?: string
  metricsPort?: number
  metricsHost?: string
  logLevel?: string
  drainSeconds?: number
}

/** Variables that setup and the tests read, and that therefore get no warning. */
const OTHER_VARIABLES = ['SOTTO_CHROMIUM', 'SOTTO_FIREFOX', 'SOTTO_SEED', 'SOTTO_SERVER']

const LOG_LEVELS = ['info', 'warn', 'error', 'silent']

const port = between(0, 65_535, 'A port is a number up to 65535.')

const GROUPS: Record<string, Option[]> = {
  'Addresses:': [
    flag('--port <N>', 'TCP port of the app, and UDP port of the sound; 0 picks a free one', port).default(
      3000,
    ),
    flag(
      '--tcp-port <N>',
      'TCP port of the sound, for clients whose UDP is blocked (default: --port + 10000)',
      port,
    ),
    flag('--host <address>', 'address to listen on; :: is all of IPv4 and IPv6 (default: localhost)', text),
    flag('--media-host <address>', 'address to listen on for sound (default: --host)', text),
    flag('--announce <addresses...>', 'where clients send sound to, if not to the address listened on', list),
    flag('--trust-proxy <addresses...>', 'proxies whose X-Forwarded-For is believed', list),
    flag('--allow-origin <origins...>', "origins whose pages may connect, besides the server's own", list),
    flag('--turn <urls...>', 'TURN servers, for clients behind strict firewalls', list),
    flag('--turn-secret <secret>', "coturn's static-auth-secret"),
  ],
  'HTTPS:': [
    flag('--cert <file>', 'certificate and its chain, as PEM; read again when it changes', text),
    flag('--key <file>', 'its private key, as PEM', text),
    flag('--self-signed', 'serve a LAN with a certificate made here, and show a QR code'),
    flag('--state-dir <folder>', 'where that certificate is kept (default: ~/.local/state/sotto)', text),
  ],
  'Cluster:': [
    flag(
      '--cluster <urls...>',
      'join the nodes on this NATS: nats://user:password@host:4222, or tls://…',
      list,
    ),
    flag('--node-url <url>', 'where clients reach this very node (default: the address listened on)', text),
    flag('--cluster-url <url>', 'the shared address, which leads to whichever node is up', text),
    flag(
      '--cluster-domain <domain>',
      "the domain of the nodes' names (default: the host of --cluster-url)",
      text,
    ),
    flag('--cluster-name <name>', 'keeps clusters on one NATS apart (default: sotto)', text),
    flag(
      '--cluster-replicas <N>',
      'how many NATS servers hold the key-value store (default: 1)',
      between(1, 5),
    ),
    flag('--cluster-creds <file>', 'NATS credentials', text),
    flag('--cluster-ca <file>', "the authority of NATS's certificate, as PEM", text),
    flag('--cluster-cert <file>', "this node's certificate for NATS", text),
    flag('--cluster-key <file>', 'its private key', text),
  ],
  'Running:': [
    flag('--token <secret>', 'let only hosts who know this open meetings'),
    flag('--mixing-threads <N>', 'the most threads that mix (default: one for each core)', between(1, 256)),
    flag('--media-workers <N>', 'mediasoup workers, each on the next two ports', between(1, 64)).default(1),
    flag('--metrics-port <N>', 'serve /metrics for Prometheus on this port (default: none)', port),
    flag('--metrics-host <address>', 'address to serve them on (default: 127.0.0.1)', text),
    flag('--log-level <level>', 'the least that is logged (default: info, or warn on a terminal)').choices(
      LOG_LEVELS,
    ),
    flag('--drain-seconds <N>', 'how long meetings may go on after SIGTERM', between(0, 86_400)).default(5),
  ],
  'Limits:': [
    flag('--max-load-percent <N>', 'how busy to get before refusing newcomers', between(1, 10_000)).default(
      80,
    ),
    ...LIMIT_NAMES.map(limit),
  ],
}

export function addServeFlags(serve: Command): void {
  for (const [group, options] of Object.entries(GROUPS))
    for (const option of options) serve.addOption(option.helpGroup(group))
  serve.hook('preAction', () => {
    for (const option of serve.options) if (option.isBoolean()) readSwitch(serve, option)
    const known = [...OTHER_VARIABLES, ...serve.options.map(({ envVar }) => envVar)]
    for (const name of Object.keys(process.env))
      if (name.startsWith('SOTTO_') && !known.includes(name))
        printStatus(`sotto: ${name} is not a setting, and is ignored. \`sotto serve --help\` lists them.`)
  })
}

/** Reads a switch's variable as true or false. Commander would take any value, even "false", as true. */
function readSwitch(command: Command, option: Option): void {
  const name = option.attributeName()
  if (command.getOptionValueSource(name) !== 'env') return
  const value = process.env[option.envVar!]!
  if (!/^(1|true|0|false|)$/i.test(value))
    throw new CommandError(`${option.envVar} is "${value}". Set it to true or false.`)
  command.setOptionValue(name, /^(1|true)$/i.test(value))
}

function flag(
  flags: string,
  description: string,
  parse?: (text: string, previous: never) => unknown,
): Option {
  const option = new Option(flags, description)
  option.env(`SOTTO_${option.name().toUpperCase().replaceAll('-', '_')}`)
  return parse ? option.argParser(parse as (text: string) => unknown) : option
}

function limit(name: LimitName): Option {
  const { of, usual } = SERVER_LIMITS[name]
  return flag(`--max-${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} <N>`, of, (digits) => {
    const problem = limitProblem(name, /^\d+$/.test(digits) ? Number(digits) : NaN)
    if (problem) throw new InvalidArgumentError(problem)
    return Number(digits)
  }).default(usual)
}

function between(
  least: number,
  most: number,
  advice = `Give a whole number from ${least} to ${most}.`,
): (digits: string) => number {
  return (digits) => {
    if (!/^\d+$/.test(digits) || Number(digits) < least || Number(digits) > most)
      throw new InvalidArgumentError(advice)
    return Number(digits)
  }
}

/** An empty address would mean every address. */
function text(value: string): string {
  if (value.trim() === '') throw new InvalidArgumentError('Give a value, or leave the setting out.')
  return value
}

/** A variable holds its items with commas or spaces between them. */
function list(items: string, previous: string[] = []): string[] {
  return [...previous, ...items.split(/[\s,]+/).filter(Boolean)]
}
