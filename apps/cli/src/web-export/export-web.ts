import { parseBaseUrl, parseMixerUrl } from '@sotto/protocol'
import { readUrl } from '../read-url.ts'
import { CommandError } from '../terminal.ts'
import { WEB_ROOT } from '../web-root.ts'
import { assembleExport } from './assemble.ts'
import { listFiles, replaceFiles } from './folder.ts'
import { inspectFolder } from './inspect.ts'

export interface ExportOptions {
  mixer?: string
  app?: string
}

export async function exportWeb(folder: string, options: ExportOptions): Promise<void> {
  if (!folder) throw new CommandError('Name the folder to write to.')
  const mixer = options.mixer === undefined ? undefined : readUrl('--mixer', options.mixer, parseMixerUrl)
  const app = options.app === undefined ? undefined : readUrl('--app', options.app, parseBaseUrl)
  checkSchemes(mixer, app)
  const { files, hash } = await assembleExport(WEB_ROOT, mixer)
  await replaceFiles(folder, files, await earlierExportIn(folder))

  console.log(`Wrote ${files.size} files to ${folder}. Put them on any static host that has HTTPS.\n`)
  console.log(`Hash: ${hash}`)
  console.log(
    "It covers every file, less the mixer's address. `sotto check-web <folder or URL>` works it out again.\n",
  )
  console.log(adviceFor(mixer, app))
}

const isLoopback = ({ hostname }: URL): boolean => /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)

function checkSchemes(mixer: URL | undefined, app: URL | undefined): void {
  if (app?.protocol === 'http:' && !isLoopback(app))
    throw new CommandError(
      '--app is on plain HTTP, where browsers give no microphone. Serve the app over HTTPS.',
    )
  // Only on loopback can the app itself be on plain HTTP.
  if (mixer?.protocol === 'http:' && (app ? app.protocol === 'https:' : !isLoopback(mixer))) {
    throw new CommandError(
      '--mixer is on plain HTTP, which browsers do not let an app on HTTPS reach. Give its https:// address: `sotto serve` has one with --cert and --key.',
    )
  }
}

/** The files of an earlier, unchanged export in the folder. Nothing else may be replaced. */
async function earlierExportIn(folder: string): Promise<string[]> {
  try {
    return (await listFiles(folder)).length > 0 ? (await inspectFolder(folder)).paths : []
  } catch (error) {
    if (!(error instanceof CommandError)) throw error
    throw new CommandError(
      `${error.message} Nothing was written. Choose a new or empty folder, or one that holds only an earlier export.`,
    )
  }
}

function adviceFor(mixer: URL | undefined, app: URL | undefined): string {
  if (!mixer) {
    return [
      'With no --mixer, these files look for a mixer at their own address. Their host must then pass the paths',
      '`ws` (a WebSocket) and `capacity` on to `sotto serve`. For a mixer elsewhere, add --mixer <url>.',
    ].join('\n')
  }
  const lines = [
    `The files use the mixer at ${mixer.href}, whose operator must allow the app's origin:`,
    `  sotto serve --allow-origin ${app?.origin ?? "<the app's origin>"}`,
  ]
  if (!app) lines.push('An origin is like https://meet.example.org, with no path. --app <url> fills it in.')
  if (mixer.protocol === 'http:')
    lines.push('That mixer is on plain HTTP, so only an app at http://localhost can use it.')
  if (mixer.origin === app?.origin)
    lines.push("That is the mixer's own origin, so whoever runs the mixer can still replace the app.")
  return lines.join('\n')
}
