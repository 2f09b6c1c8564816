import type { MediaRoute, ProbeReport } from '@sotto/client'
import { phrase, type Settings, t } from '@sotto/protocol'
import { CircleCheck, CircleDashed, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PreflightCheck } from '../../state/preflight-check.ts'
import { useView, writeNumber } from '../common/index.ts'
import { bandwidthOf } from './bandwidth.ts'

type Result = [good: boolean | undefined, ...sentences: string[]]

export const SLOW_DEVICE_ADVICE = phrase('Close other tabs and programs, plug it in, or use another device.')
export const SLOW_CONNECTION_ADVICE = phrase(
  'Move closer to the Wi-Fi or use a cable, and pause any downloads.',
)

const DEVICE: Record<'fast' | 'slow' | 'unknown', () => Result> = {
  fast: () => [true, t('This device can keep up.')],
  slow: () => [false, t('This device may be too slow for the encryption.'), t(SLOW_DEVICE_ADVICE)],
  unknown: () => [undefined, t('This device could not be checked.')],
}

const GOOD_ROUTES: Record<MediaRoute, string> = {
  udp: phrase('The connection can keep up.'),
  tcp: phrase('The connection can keep up. UDP is blocked, so sound will go over TCP.'),
  websocket: phrase(
    'The connection can keep up. WebRTC is missing or does not get through, so sound will go over a WebSocket.',
  ),
}

export function PreflightReport({ preflight }: { preflight: PreflightCheck }): ReactNode {
  const { device, connection } = useView(preflight)
  const results: Result[] = [
    device ? DEVICE[device]() : [undefined, t('Checking this device…')],
    connection ? describe(connection, preflight.settings) : [undefined, t('Checking the connection…')],
  ]
  return (
    <ul className="preflight" aria-label={t('Checks')} aria-live="polite">
      {results.map(([good, ...sentences], i) => (
        <li key={i} className={good === false ? 'trouble' : undefined}>
          {good === undefined ? <CircleDashed /> : good ? <CircleCheck /> : <TriangleAlert />}{' '}
          {sentences.join(' ')}
        </li>
      ))}
    </ul>
  )
}

function describe(connection: ProbeReport, settings: Settings): Result {
  const { up, down } = bandwidthOf(settings)
  switch (connection.verdict) {
    case 'good':
      return [true, t(GOOD_ROUTES[connection.transport ?? 'udp'])]
    case 'lossy':
      return [
        true,
        t('The connection loses packets. Sotto can make up for that, with three quarters more data.'),
      ]
    case 'far':
      return [
        false,
        t('The server is {ms} ms away, so expect pauses. Turn off any VPN.', {
          ms: writeNumber(connection.roundTripMs!),
        }),
      ]
    case 'slow':
      return [
        false,
        t('The connection cannot keep up. It needs {down} Mbit/s down and {up} up.', { down, up }),
        t(SLOW_CONNECTION_ADVICE),
      ]
    case 'blocked':
      return [false, t('The server answers, but no sound came from it. You can still try to join.')]
    case 'unknown':
      return [undefined, t('The connection could not be checked.')]
  }
}
