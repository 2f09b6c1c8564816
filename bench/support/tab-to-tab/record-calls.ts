// Two calls side by side, Sotto's and plain Opus, each from a tab's microphone to another browser's speaker.
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { toInt16 } from '@sotto/audio'
import { encodeWav } from '@sotto/audio/wav'
import type { Browser, Page } from 'puppeteer-core'
import { openShapingProxy, type ShapingProxy, routeThrough } from '../../../testbed/network/shaping-proxy.ts'
import type { NetworkConditions } from '../../../testbed/network/traffic-shaper.ts'
import { spawnServer } from '../../../testbed/processes/sotto-server.ts'
import { hostIn, inviteLinkIn, joinAs, launchBrowser, linkThrough, waitForSound } from '../browser.ts'
import { prepareTaps, type TapPoint, record, type Recording } from './audio-taps.ts'
import { startOpusServer } from './opus-server.ts'

const FAR = { oneWayMs: 25 }

/** Each client's network. One call goes through them in this order, as it would on a network that changes. */
const NETWORKS = {
  clean: {},
  capped5Mbit: { ...FAR, upMbits: 5, downMbits: 5 },
  loss1: { ...FAR, loss: 0.01 },
  loss3: { ...FAR, loss: 0.03 },
  loss5: { ...FAR, loss: 0.05 },
  bursts: { ...FAR, bursts: { ms: 60, everyMs: 2000 } },
} satisfies Record<string, NetworkConditions>
type NetworkName = keyof typeof NETWORKS

/** Time for lanes to open, and for buffers to find their size. */
const SETTLE_MS = 9000

export type CallRecordings = Record<'sotto' | 'opus', Record<TapPoint, Recording>>

/**
 * Plays `sound` in a loop as the microphone, and gives what was recorded on each network. Without `webRtc`, Sotto
 * falls back to a WebSocket, and only the clean network is recorded, since the proxies lose no TCP packets.
 */
export async function recordCalls(
  sound: Float32Array,
  sampleRate: number,
  seconds: number,
  { webRtc } = { webRtc: true },
): Promise<Record<NetworkName, CallRecordings>> {
  await using stack = new AsyncDisposableStack()
  const folder = stack.adopt(await mkdtemp(join(tmpdir(), 'sotto-')), (path) => rm(path, { recursive: true }))
  const file = join(folder, 'microphone.wav')
  await writeFile(file, encodeWav(Int16Array.from(sound, toInt16), sampleRate))
  const server = stack.adopt(await spawnServer(), (started) => started.stop())
  const opusPort = server.port + 1
  const opus = stack.adopt(await startOpusServer(opusPort), (started) => started.close())
  const proxies = await Promise.all(
    [server.port, server.port, opusPort, opusPort].map((port, i) => openShapingProxy(port, {}, 1 + (i % 2))),
  )
  for (const proxy of proxies) stack.defer(() => proxy.close())
  // Two browsers, since one would take the listener's sound for the speaker's echo.
  const near = stack.use(await launchBrowser(`--use-file-for-fake-audio-capture=${file}`))
  const far = stack.use(await launchBrowser('--autoplay-policy=no-user-gesture-required'))

  const speaker = await openTab(near, proxies[0]!, 'microphone')
  const listener = await openTab(far, proxies[1]!, 'speaker')
  if (!webRtc)
    for (const page of [speaker, listener])
      await page.evaluateOnNewDocument('delete window.RTCPeerConnection')
  await hostIn(speaker, proxies[0]!)
  await listener.goto(linkThrough(proxies[1]!, await inviteLinkIn(speaker)))
  await listener.locator('::-p-text(Microphone on)').click()
  await joinAs(listener, 'Listener')
  await waitForSound(listener)
  const plain = [
    await openTab(near, proxies[2]!, 'microphone'),
    await openTab(far, proxies[3]!, 'speaker'),
  ] as const
  for (const page of plain) await page.goto(`${server.url}blank`)
  await opus.connect(...plain)

  const recordCall = async (from: Page, to: Page): Promise<Record<TapPoint, Recording>> => {
    const [microphone, heard] = await Promise.all([
      record(from, 'microphone', seconds),
      record(to, 'speaker', seconds),
    ])
    return { microphone, speaker: heard }
  }
  const recordings: Partial<Record<NetworkName, CallRecordings>> = {}
  for (const [name, conditions] of Object.entries(NETWORKS).slice(0, webRtc ? undefined : 1)) {
    console.error(`Recording on the network "${name}"`)
    for (const proxy of proxies) proxy.set(conditions)
    await sleep(SETTLE_MS)
    const [ours, theirs] = await Promise.all([recordCall(speaker, listener), recordCall(...plain)])
    recordings[name as NetworkName] = { sotto: ours, opus: theirs }
  }
  return recordings as Record<NetworkName, CallRecordings>
}

async function openTab(browser: Browser, { udpPort }: ShapingProxy, point: TapPoint): Promise<Page> {
  const page = await browser.newPage()
  await page.evaluateOnNewDocument(routeThrough, { udpPort })
  await prepareTaps(page, point)
  return page
}
