import type { MediaRoute } from '@sotto/client'
import type { ReactNode } from 'react'
import { useView, type VisitProps } from '../../common/index.ts'
import { type Chart, Plot } from './Plot.tsx'

const CHARTS: Chart[] = [
  { title: 'Delay', unit: 'ms', minTop: 200, digits: 0, series: { delayMs: '' } },
  {
    title: 'Loss',
    unit: '%',
    minTop: 10,
    digits: 1,
    series: { concealed: 'concealed', missed: 'late or lost' },
  },
  { title: 'Buffer', unit: 'ms', minTop: 60, digits: 0, series: { bufferMs: '' } },
  { title: 'Bandwidth', unit: 'Mbit/s', minTop: 3, digits: 2, series: { downMbits: 'down', upMbits: 'up' } },
]

export function ConnectionPanel({ visit, view }: VisitProps): ReactNode {
  const { readings, lanes, outcomes } = useView(visit.monitor!)
  return (
    <section className="stack" aria-label="Connection">
      <p>{describeRoute(view.link.transport, lanes)}</p>
      <div className="plots">
        {CHARTS.map((chart) => (
          <Plot key={chart.title} chart={chart} readings={readings} />
        ))}
      </div>
      <p className="quiet">
        Delay is to someone whose connection is like yours, without the devices’ own buffers.
        {outcomes &&
          ` Blocks of 2 ms so far: ${Object.entries(outcomes)
            .map(([outcome, count]) => `${count.toLocaleString('en')} ${outcome}`)
            .join(', ')}.`}
      </p>
    </section>
  )
}

function describeRoute(route: MediaRoute | undefined, lanes: number): string {
  if (route === 'websocket')
    return 'WebRTC is missing or does not get through, so sound goes over a WebSocket. That works, but any loss becomes delay.'
  if (route === 'tcp')
    return 'UDP is blocked, so sound goes over TCP. That works, but any loss becomes delay.'
  return lanes > 1
    ? `Packets are being lost, so sound goes over ${lanes} lanes with parity.`
    : 'Sound goes over UDP, on one lane.'
}
