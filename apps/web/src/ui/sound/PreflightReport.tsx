import type { MediaRoute, ProbeReport } from '@sotto/client'
import type { Settings } from '@sotto/protocol'
import { CircleCheck, CircleDashed, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PreflightCheck } from '../../state/preflight-check.ts'
import { useView } from '../common/index.ts'
import { bandwidthOf } from './bandwidth.ts'

type Result = [good: boolean | undefined, text: string]

export const SLOW_DEVICE_ADVICE = 'Close other tabs and programs, plug it in, or use another device.'
export const SLOW_CONNECTION_ADVICE = 'Move closer to the Wi-Fi or use a cable, and pause any downloads.'

const DEVICE: Record<'fast' | 'slow' | 'unknown', Result> = {
  fast: [true, 'This device can keep up.'],
  slow: [false, `This device may be too slow for the encryption. ${SLOW_DEVICE_ADVICE}`],
  unknown: [undefined, 'This device could not be checked.'],
}

const ROUTES: Record<MediaRoute, string> = {
  udp: '',
  tcp: ' UDP is blocked, so sound will go over TCP.',
  websocket: ' WebRTC is missing or does not get through, so sound will go over a WebSocket.',
}

export function PreflightReport({ preflight }: { preflight: PreflightCheck }): ReactNode {
  const { device, connection } = useView(preflight)
  const results: Result[] = [
    device ? DEVICE[device] : [undefined, 'Checking this device…'],
    connection ? describe(connection, preflight.settings) : [undefined, 'Checking the connection…'],
  ]
  return (
    <ul className="preflight" aria-label="Checks" aria-live="polite">
      {results.map(([good, text], i) => (
        <li key={i} className={good === false ? 'trouble' : undefined}>
          {good === undefined ? <CircleDashed /> : good ? <CircleCheck /> : <TriangleAlert />} {text}
        </li>
      ))}
    </ul>
  )
}

function describe(connection: ProbeReport, settings: Settings): Result {
  const { up, down } = bandwidthOf(settings)
  switch (connection.verdict) {
    case 'good':
      return [true, `The connection can keep up.${ROUTES[connection.transport ?? 'udp']}`]
    case 'lossy':
      return [
        true,
        'The connection loses packets. Sotto can make up for that, with three quarters more data.',
      ]
    case 'far':
      return [false, `The server is ${connection.roundTripMs} ms away, so expect pauses. Turn off any VPN.`]
    case 'slow':
      return [
        false,
        `The connection cannot keep up. It needs ${down} Mbit/s down and ${up} up. ${SLOW_CONNECTION_ADVICE}`,
      ]
    case 'blocked':
      return [false, 'The server answers, but no sound came from it. You can still try to join.']
    case 'unknown':
      return [undefined, 'The connection could not be checked.']
  }
}
