import { t } from '@sotto/protocol'
import { type ReactNode, useEffect, useRef } from 'react'
import UPlot from 'uplot'
import 'uplot/dist/uPlot.min.css'
import type { Reading } from '../../../state/connection-stats-history.ts'
import { formatFixed, formatNumber } from '../../common/index.ts'

const HEIGHT = 110
const SECONDS_SHOWN = 60

export interface Chart {
  /** A phrase, like the series' labels. */
  title: string
  /** The y axis reaches at least this far, so that small changes look small. */
  minTop: number
  digits: number
  /** Each series' label, with `{value}` in it. The second series is dashed. */
  series: Partial<Record<keyof Reading, string>>
}

const seriesOf = ({ series }: Chart): [keyof Reading, string][] =>
  Object.entries(series) as [keyof Reading, string][]

export function Plot({ chart, readings }: { chart: Chart; readings: Reading[] }): ReactNode {
  const box = useRef<HTMLDivElement>(null)
  const plot = useRef<UPlot>(undefined)

  useEffect(() => {
    const element = box.current!
    // A canvas cannot read CSS variables, so the style sheet passes its colours in these properties.
    const colour = (property: 'color' | 'outlineColor' | 'borderColor') => () =>
      getComputedStyle(element)[property]
    const axis = {
      stroke: colour('outlineColor'),
      grid: { stroke: colour('borderColor'), width: 1 },
      ticks: { show: false },
    }
    const styles = seriesOf(chart).map((_, i) => ({
      stroke: colour('color'),
      width: 2,
      dash: i ? [3, 4] : [],
      points: { show: false },
    }))
    const drawn = new UPlot(
      {
        width: element.clientWidth,
        height: HEIGHT,
        legend: { show: false },
        cursor: { show: false },
        scales: {
          x: { time: false, range: [-SECONDS_SHOWN, 0] },
          y: { range: (_, __, top) => [0, Math.max(chart.minTop, 1.1 * top)] },
        },
        axes: [
          {
            ...axis,
            size: 22,
            values: (_, seconds) => seconds.map((at) => (at ? t('{seconds} s', { seconds: at }) : t('now'))),
          },
          { ...axis, size: 36, space: 24, values: (_, ticks) => ticks.map(formatNumber) },
        ],
        series: [{}, ...styles],
      },
      [[], ...styles.map(() => [])],
      element,
    )
    const resizes = new ResizeObserver(() => drawn.setSize({ width: element.clientWidth, height: HEIGHT }))
    resizes.observe(element)
    plot.current = drawn
    return () => {
      resizes.disconnect()
      drawn.destroy()
    }
  }, [chart])

  useEffect(() => {
    const ages = readings.map(({ seconds }) => seconds - readings.at(-1)!.seconds)
    plot.current?.setData([ages, ...seriesOf(chart).map(([key]) => readings.map((reading) => reading[key]))])
  }, [chart, readings])

  const latest = readings.at(-1)
  return (
    <figure>
      <figcaption>
        <strong>{t(chart.title)}</strong>
        {seriesOf(chart).map(([key, label], i) => (
          <span key={key} className={i ? 'series dashed' : 'series'}>
            {t(label, { value: latest ? formatFixed(latest[key], chart.digits) : '–' })}
          </span>
        ))}
      </figcaption>
      <div ref={box} className="plot" dir="ltr" aria-hidden />
    </figure>
  )
}
