import type { ProbeReport } from '@sotto/client'
import type { Settings } from '@sotto/protocol'
import { CircleCheck, CircleDashed, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PreflightCheck } from '../../state/preflight-check.ts'
import { loopbackAdvice } from '../../state/browser-support.ts'
import { useView } from '../common/hooks.ts'
import { bandwidthOf } from './bandwidth.ts'

type Result = [good: boolean | undefined, words: string]

export const SLOW_DEVICE_ADVICE = 'Close other tabs and programs, plug it in, or use another device.'
export const SLOW_CONNECTION_ADVICE = 'Move closer to the Wi-Fi or use a cable, and pause any downloads.'

const DEVICE: Record<'fast' | 'slow' | 'unknown', Result> = {
  fast: [true, 'This device can keep up.'],
  slow: [false, `This device may be too slow for the encryption. ${SLOW_DEVICE_ADVICE}`],
  unknown: [undefined, 'This device could not be checked.'],
}

export function PreflightReport({ checkup }: { checkup: PreflightCheck }): ReactNode {
  const { device, connection: link } = useView(checkup)
  const lines: Result[] = [
    device ? DEVICE[device] : [undefined, 'Checking this device…'],
    link ? describe(link, checkup.settings) : [undefined, 'Checking the connection…'],
  ]
  return (
    <ul className="checkup" aria-label="Checks" aria-live="polite">
      {lines.map(([good, words], i) => (
        <li key={i} className={good === false ? 'trouble' : undefined}>
          {good === undefined ? <CircleDashed /> : good ? <CircleCheck /> : <TriangleAlert />} {words}
        </li>
      ))}
    </ul>
  )
}

function describe(link: ProbeReport, settings: Settings): Result {
  const { up, down } = bandwidthOf(settings)
  switch (link.verdict) {
    case 'good':
      return link.transport === 'tcp'
        ? [true, 'The connection can keep up. UDP is blocked, so sound will go over TCP.']
        : [true, 'The connection can keep up.']
    case 'lossy':
      return [true, 'The connection loses packets. Sotto can make up for that, with a third more data.']
    case 'far':
      return [false, `The server is ${link.roundTripMs} ms away, so expect pauses. Turn off any VPN.`]
    case 'slow':
      return [
        false,
        `The connection cannot keep up. It needs ${down} Mbit/s down and ${up} up. ${SLOW_CONNECTION_ADVICE}`,
      ]
    case 'blocked':
      return [
        false,
        loopbackAdvice() ??
          'No sound gets through to the server. A firewall may be blocking it: try another network.',
      ]
    case 'unknown':
      return [undefined, 'The connection could not be checked.']
  }
}
