import { parseBaseUrl } from '@sotto/protocol'
import { readUrl } from '../read-url.ts'
import { CommandError } from '../terminal.ts'
import { WEB_ROOT } from '../web-root.ts'
import { assembleExport } from './assemble.ts'
import { inspectFolder, inspectHost } from './inspect.ts'

export async function checkWeb(place: string, { expect }: { expect?: string }): Promise<void> {
  if (expect !== undefined && !/^[0-9a-f]{64}$/i.test(expect))
    throw new CommandError('--expect takes a hash of 64 hexadecimal digits.')
  const { hash, mixer } = place.includes('://')
    ? await inspectHost(readUrl("The app's address", place, parseBaseUrl))
    : await inspectFolder(place)
  console.log(`Hash: ${hash}\nMixer: ${mixer?.href ?? "at the app's own address"}`)

  const wanted = expect?.toLowerCase() ?? (await assembleExport(WEB_ROOT)).hash
  const standard = expect ? 'the one that you expect' : 'the one in this copy of Sotto'
  if (hash !== wanted)
    throw new CommandError(
      `This app is not ${standard}, whose hash is ${wanted}. It is another version, or altered.`,
    )
  console.log(`This app is ${standard}.`)
}
