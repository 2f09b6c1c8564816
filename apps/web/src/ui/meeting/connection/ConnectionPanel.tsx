import type { MediaRoute } from '@sotto/client'
import { phrase, t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { useView, type VisitProps } from '../../common/index.ts'
import { type Chart, Plot } from './Plot.tsx'

const CHARTS: Chart[] = [
  { title: phrase('Delay'), minTop: 200, digits: 0, series: { delayMs: phrase('{value} ms') } },
  {
    title: phrase('Loss'),
    minTop: 10,
    digits: 1,
    series: { concealed: phrase('{value} % concealed'), missed: phrase('{value} % late or lost') },
  },
  { title: phrase('Buffer'), minTop: 60, digits: 0, series: { bufferMs: phrase('{value} ms') } },
  {
    title: phrase('Bandwidth'),
    minTop: 3,
    digits: 2,
    series: { downMbits: phrase('{value} Mbit/s down'), upMbits: phrase('{value} Mbit/s up') },
  },
]

export function ConnectionPanel({ visit, view }: VisitProps): ReactNode {
  const { readings, lanes, outcomes } = useView(visit.monitor!)
  return (
    <section className="stack" aria-label={t('Connection')}>
      <p>{describeRoute(view.link.transport, lanes)}</p>
      <div className="plots">
        {CHARTS.map((chart) => (
          <Plot key={chart.title} chart={chart} readings={readings} />
        ))}
      </div>
      <p className="quiet">
        {t('Delay is to someone whose connection is like yours, without the devices’ own buffers.')}{' '}
        {outcomes &&
          t(
            'Blocks of 2 ms so far: {played} played, {shortened} shortened, {stretched} stretched, {concealed} concealed, {silent} silent, {idle} idle.',
            outcomes,
          )}
      </p>
    </section>
  )
}

function describeRoute(route: MediaRoute | undefined, lanes: number): string {
  if (route === 'websocket')
    return t(
      'WebRTC is missing or does not get through, so sound goes over a WebSocket. That works, but any loss becomes delay.',
    )
  if (route === 'tcp')
    return t('UDP is blocked, so sound goes over TCP. That works, but any loss becomes delay.')
  return lanes > 1
    ? t(
        'Packets are being lost, so sound goes over {lanes, plural, one {# lane} other {# lanes}} with parity.',
        { lanes },
      )
    : t('Sound goes over UDP, on one lane.')
}
