// Bar and line charts as SVG files. Values are on a log scale. Each chart paints its own background, light or
// dark as the reader prefers, so it is legible on any page.
import * as Plot from '@observablehq/plot'
import { parseHTML } from 'linkedom'
import { threeDigits } from './statistics.ts'

interface Chart<Series> {
  title: string
  /** The label of the axis of values. */
  unit: string
  series: ({ name: string } & Series)[]
  /** A dashed line across the chart, at a value to compare with. */
  reference?: { label: string; value: number }
}

export interface BarChart extends Chart<{ values: number[] }> {
  /** Each series has one value for each category. */
  categories: string[]
}

export interface LineChart extends Chart<{ points: [x: number, y: number][] }> {
  x: Pick<Plot.ScaleOptions, 'label' | 'type' | 'ticks'>
}

const WIDTH = 760
const BAR_HEIGHT = 13
const LINE_HEIGHT = 20
/** There is no font to measure with, so this is a generous average. */
const LETTER_WIDTH = 7.5
/** Okabe and Ito's palette, which survives colour blindness. These colours show on both backgrounds. */
const COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#8c8c8c']
const THEME = `
  svg.chart { --plot-background: #fff; background: var(--plot-background); color: #1f2328; font-size: 12px }
  @media (prefers-color-scheme: dark) { svg.chart { --plot-background: #0d1117; color: #e6edf3 } }`
const DASHED = { strokeDasharray: '5 4' }
/** An outline in the background's colour keeps text legible where it crosses a line. */
const OUTLINED = { fill: 'currentColor', stroke: 'var(--plot-background)', textAnchor: 'start' } as const

export function barChart(chart: BarChart): string {
  const { categories, series, reference } = chart
  const all = series.flatMap(({ values }) => values)
  // The scale starts a little below the least value, so that every bar has some length.
  const x = valueScale(chart, [...all, Math.min(...all) / 1.2])
  const [marginTop, marginBottom] = [headerHeight(chart) + (reference ? LINE_HEIGHT : 0), 48]
  const bars = series.map(({ values }, i) => {
    // A category's bars share one band, and each is inset to its own strip of it.
    const strip = { insetTop: 4 + i * BAR_HEIGHT, insetBottom: 5 + (series.length - 1 - i) * BAR_HEIGHT }
    const dy = (strip.insetTop - strip.insetBottom) / 2
    const label = { text: formatValue, dx: 4, dy, fontSize: 11, ...OUTLINED }
    return [
      Plot.barX(values, { x1: x.domain[0], x2: values, y: categories, fill: COLOURS[i], ...strip }),
      Plot.text(values, { x: values, y: categories, ...label }),
    ]
  })
  const referenceMarks = reference && [
    Plot.ruleX([reference.value], DASHED),
    Plot.text([reference.label], { x: reference.value, frameAnchor: 'top', lineAnchor: 'bottom', dy: -6 }),
  ]
  return render(chart, {
    height: marginTop + categories.length * (series.length * BAR_HEIGHT + 8) + marginBottom,
    marginTop,
    marginBottom,
    marginLeft: 16 + LETTER_WIDTH * Math.max(...categories.map(({ length }) => length)),
    marginRight: 56,
    x,
    y: { type: 'band', domain: categories, padding: 0, label: null, tickSize: 0 },
    marks: [referenceMarks, bars],
  })
}

export function lineChart(chart: LineChart): string {
  const { series, reference } = chart
  const lines = series.map(({ points }) => points.filter(([, y]) => y > 0))
  const values = lines.flat().map(([, y]) => y)
  const referenceMarks = reference && [
    Plot.ruleY([reference.value], DASHED),
    Plot.text([reference.label], { y: reference.value, frameAnchor: 'left', dx: 6, dy: -10, ...OUTLINED }),
  ]
  return render(chart, {
    height: headerHeight(chart) + 356,
    marginTop: headerHeight(chart) + 8,
    marginBottom: 48,
    marginLeft: 76,
    marginRight: 32,
    x: { grid: true, ...chart.x },
    y: valueScale(chart, values),
    marks: [
      // With `tickFormat` in place of `text`, Plot would leave some of a log scale's ticks without a label.
      Plot.axisX({ ...AXIS, ticks: chart.x.ticks, text: formatValue }),
      lines.map((points, i) => Plot.line(points, { stroke: COLOURS[i], marker: 'dot' })),
      referenceMarks,
    ],
  })
}

function formatValue(value: number): string {
  return (value < 100 ? threeDigits(value) : Math.round(value)).toLocaleString('en', {
    maximumFractionDigits: 6,
  })
}

const AXIS = { labelAnchor: 'center', labelArrow: 'none', tickFormat: formatValue } as const

/** A log scale from the power of ten below the values to the one above them. */
function valueScale(
  { unit, reference }: Chart<object>,
  values: number[],
): Plot.ScaleOptions & { domain: number[] } {
  const powers = [...values, ...(reference ? [reference.value] : [])].map(Math.log10)
  const [first, last] = [Math.floor(Math.min(...powers)), Math.ceil(Math.max(...powers))]
  const ticks = Array.from({ length: last - first + 1 }, (_, i) => 10 ** (first + i))
  return {
    ...AXIS,
    grid: true,
    type: 'log',
    label: `${unit} (log scale)`,
    domain: [10 ** first, 10 ** last],
    ticks,
  }
}

/** Lays the legend out in equal columns under the title. A lone series needs no legend. */
function legendOf({ series }: Chart<object>): { name: string; x: number; y: number }[] {
  if (series.length < 2) return []
  const width = 32 + LETTER_WIDTH * Math.max(...series.map(({ name }) => name.length))
  const columns = Math.floor((WIDTH - 16) / width)
  return series.map(({ name }, i) => ({
    name,
    x: 22 + width * (i % columns),
    y: 48 + LINE_HEIGHT * Math.floor(i / columns),
  }))
}

const headerHeight = (chart: Chart<object>): number => (legendOf(chart).at(-1)?.y ?? 28) + 16

/** Plot's own titles and legends are HTML, which an SVG file cannot hold, so these are drawn as marks. */
function render(chart: Chart<object>, options: Plot.PlotOptions): string {
  const at = (x: number, y: number): Plot.TextOptions & Plot.DotOptions => ({
    frameAnchor: 'top-left',
    dx: x - options.marginLeft!,
    dy: y - options.marginTop!,
    lineAnchor: 'middle',
  })
  const header = [
    Plot.text([chart.title], { ...at(16, 22), fontSize: 15, fontWeight: 600 }),
    legendOf(chart).map(({ name, x, y }, i) => [
      Plot.dot([0], { ...at(x, y), symbol: 'square', r: 6, fill: COLOURS[i] }),
      Plot.text([name], at(x + 12, y)),
    ]),
  ]
  const svg = Plot.plot({
    ...options,
    document: parseHTML('<html></html>').document,
    width: WIDTH,
    className: 'chart',
    ariaLabel: chart.title,
    marks: [options.marks, header],
  })
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg')
  svg.querySelector('style')!.append(THEME)
  return `${svg.outerHTML}\n`
}
