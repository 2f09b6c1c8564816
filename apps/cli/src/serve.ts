import { fileURLToPath } from 'node:url'
import { LIMIT_NAMES, type LimitName } from '@sotto/protocol'
import { StartError, startServer } from '@sotto/sfu-mixer'
import { destination, pino } from 'pino'
import { onInterrupt, UserError } from './terminal.ts'

export interface ServeOptions extends Record<`max${Capitalize<LimitName>}`, number> {
  port: number
  tcpPort?: number
  host: string
  announce?: string
  token?: string
  mixingThreads?: number
  mediaWorkers?: number
  maxLoadPercent?: number
  allowOrigin?: string[]
}

export async function serve(options: ServeOptions): Promise<void> {
  const { port, tcpPort, host, announce, token, allowOrigin: origins } = options
  const limits = Object.fromEntries(LIMIT_NAMES.map((name) => [name, options[`max${capitalised(name)}`]]))
  const webRoot = fileURLToPath(new URL('../../web/dist', import.meta.url))
  const log = pino({ base: undefined }, destination(process.stderr.fd))
  const server = await startServer({
    port,
    tcpPort,
    host,
    announcedAddress: announce,
    webRoot,
    mixingThreads: options.mixingThreads,
    mediaWorkers: options.mediaWorkers,
    maxLoadPercent: options.maxLoadPercent,
    limits,
    token,
    origins,
    log,
  }).catch((error: unknown) => {
    throw error instanceof StartError ? new UserError(error.message) : error
  })
  onInterrupt(() => void server.close())
  console.log(`Sotto is ready. Open ${server.url}`)
  await server.stopped.catch((error: Error) => {
    throw new UserError(error.message)
  })
}

function capitalised<Word extends string>(word: Word): Capitalize<Word> {
  return word.replace(/./, (first) => first.toUpperCase()) as Capitalize<Word>
}
