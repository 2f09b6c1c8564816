// Bar and line charts as SVG. Each paints its own background, light or dark as the reader prefers.

export interface Axis {
  label: string
  /** Values of zero or less have no place on a log axis, and are left out. */
  log?: boolean
  /** Without these, round numbers are chosen. */
  ticks?: number[]
}

/** A dashed line across the chart, at a value to compare with. */
export interface Reference {
  label: string
  value: number
}

export interface BarChart {
  title: string
  axis: Axis
  /** One row for each, from the top. */
  categories: string[]
  /** One value for each category. One that is undefined gets no bar and no figure. */
  series: { name: string; values: (number | undefined)[] }[]
  references?: Reference[]
}

export interface LineChart {
  title: string
  x: Axis
  y: Axis
  series: { name: string; points: [x: number, y: number][] }[]
  /** On the y axis. */
  references?: Reference[]
}

const WIDTH = 760
const MARGIN = 16
/** There is no font to measure with, so this is a generous average. */
const LETTER = 7.5
const LINE = 20
const BAR = 12
const AXIS_HEIGHT = 52
const LINES_HEIGHT = 300
/** From Okabe and Ito's palette, which survives colour blindness. These show on both backgrounds. */
const COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#8c8c8c']
const STYLE = [
  'svg{color:#1f2328;font:12px system-ui,sans-serif}',
  'text{fill:currentColor;stroke:#fff;stroke-width:3;stroke-linejoin:round;paint-order:stroke}',
  '.paper{fill:#fff}.title{font-size:15px;font-weight:600}',
  '.grid{stroke:currentColor;opacity:.15}.reference{stroke:currentColor;stroke-dasharray:5 4}',
  '@media(prefers-color-scheme:dark){svg{color:#e6edf3}text{stroke:#0d1117}.paper{fill:#0d1117}}',
].join('')

export function barChart({ title, axis, categories, series, references = [] }: BarChart): string {
  const key = legend(series)
  const top = key.bottom + (references.length > 0 ? LINE : 0)
  const row = series.length * BAR + 8
  const bottom = top + categories.length * row
  const left = MARGIN + LETTER * Math.max(...categories.map(({ length }) => length))
  const right = WIDTH - MARGIN - 6 * LETTER
  const values = series.flatMap((one) => one.values).filter((value) => value !== undefined)
  const x = scale(axis, [...values, ...references.map(({ value }) => value)], left, right, true)

  const bars = series.flatMap((one, s) =>
    one.values.flatMap((value, i) => {
      if (value === undefined) return []
      const y = top + i * row + 4 + s * BAR
      const end = fits(axis, value) ? x.at(value) : left
      return [
        tag('rect', { x: left, y, width: end - left, height: BAR - 1, fill: colour(s) }),
        text(end + 4, y + BAR / 2, figure(value), 'start', { 'font-size': 11 }),
      ]
    }),
  )
  return svg(title, bottom + AXIS_HEIGHT, [
    ...key.parts,
    ...horizontalAxis(axis, x, top, bottom),
    ...references.flatMap(({ label, value }) => [
      line(x.at(value), top - LINE, x.at(value), bottom, 'reference'),
      x.at(value) < WIDTH / 2
        ? text(x.at(value) + 5, top - LINE / 2, label, 'start')
        : text(x.at(value) - 5, top - LINE / 2, label, 'end'),
    ]),
    ...categories.map((name, i) => text(left - 8, top + (i + 0.5) * row, name, 'end')),
    ...bars,
  ])
}

export function lineChart({ title, x: xAxis, y: yAxis, series, references = [] }: LineChart): string {
  const key = legend(series)
  const top = key.bottom + 8
  const bottom = top + LINES_HEIGHT
  const [left, right] = [MARGIN + LINE + 7 * LETTER, WIDTH - 2 * MARGIN]
  const shown = series.map(({ points }) => points.filter(([a, b]) => fits(xAxis, a) && fits(yAxis, b)))
  const [xs, ys] = [shown.flat().map(([a]) => a), shown.flat().map(([, b]) => b)]
  const x = scale(xAxis, xs, left, right)
  const y = scale(yAxis, [...ys, ...references.map(({ value }) => value)], bottom, top)

  const lines = shown.flatMap((points, s) => {
    const path = points.map(([a, b]) => `${x.at(a).toFixed(1)},${y.at(b).toFixed(1)}`).join(' ')
    return [
      tag('polyline', { points: path, fill: 'none', stroke: colour(s), 'stroke-width': 2 }),
      ...points.map(([a, b]) => tag('circle', { cx: x.at(a), cy: y.at(b), r: 3.5, fill: colour(s) })),
    ]
  })
  const middle = (top + bottom) / 2
  return svg(title, bottom + AXIS_HEIGHT, [
    ...key.parts,
    ...horizontalAxis(xAxis, x, top, bottom),
    ...y.ticks.flatMap((tick) => [
      line(left, y.at(tick), right, y.at(tick), 'grid'),
      text(left - 8, y.at(tick), figure(tick), 'end'),
    ]),
    text(0, 0, yAxis.label, 'middle', { transform: `translate(${MARGIN + 6} ${middle}) rotate(-90)` }),
    ...lines,
    ...references.flatMap(({ label, value }) => [
      line(left, y.at(value), right, y.at(value), 'reference'),
      text(left + 6, y.at(value) - 9, label, 'start'),
    ]),
  ])
}

interface Scale {
  ticks: number[]
  from: number
  to: number
  at(value: number): number
}

const fits = ({ log }: Axis, value: number): boolean => Number.isFinite(value) && (!log || value > 0)

/** With `forBars`, a log axis starts below its least value, so that every bar has some length. */
function scale(axis: Axis, all: number[], from: number, to: number, forBars = false): Scale {
  const values = all.filter((value) => fits(axis, value))
  if (values.length === 0) throw new RangeError(`There is nothing to plot on the axis "${axis.label}"`)
  const [least, most] = [Math.min(...values), Math.max(...values)]
  const ticks = axis.ticks ?? (axis.log ? decades(forBars ? least / 1.2 : least, most) : steps(least, most))
  const place = axis.log ? Math.log : (value: number): number => value
  const [low, high] = [place(Math.min(least, ...ticks)), place(Math.max(most, ...ticks))]
  return { ticks, from, to, at: (value) => from + ((to - from) * (place(value) - low)) / (high - low || 1) }
}

function decades(least: number, most: number): number[] {
  const [first, last] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))]
  return Array.from({ length: Math.max(1, last - first) + 1 }, (_, i) => 10 ** (first + i))
}

/** Round steps that take in zero. */
function steps(least: number, most: number): number[] {
  const [low, high] = [Math.min(0, least), Math.max(0, most)]
  const rough = (high - low || 1) / 7
  const unit = 10 ** Math.floor(Math.log10(rough))
  const step = unit * [1, 2, 5, 10].find((times) => times * unit >= rough)!
  const first = Math.floor(low / step)
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, i) => (first + i) * step)
}

function horizontalAxis({ label }: Axis, x: Scale, top: number, bottom: number): string[] {
  return [
    ...x.ticks.flatMap((tick) => [
      line(x.at(tick), top, x.at(tick), bottom, 'grid'),
      text(x.at(tick), bottom + 12, figure(tick), 'middle'),
    ]),
    text((x.from + x.to) / 2, bottom + 32, label, 'middle'),
  ]
}

/** Goes under the title, on as many lines as it needs. A lone series needs none. */
function legend(series: { name: string }[]): { parts: string[]; bottom: number } {
  let [x, y] = [MARGIN, MARGIN + LINE + 12]
  if (series.length < 2) return { parts: [], bottom: y - 4 }
  const parts = series.flatMap(({ name }, s) => {
    const width = 28 + LETTER * name.length
    if (x + width > WIDTH) [x, y] = [MARGIN, y + LINE]
    const at = x
    x += width
    return [
      tag('rect', { x: at, y: y - 6, width: 12, height: 12, rx: 2, fill: colour(s) }),
      text(at + 17, y, name, 'start'),
    ]
  })
  return { parts, bottom: y + 16 }
}

const colour = (series: number): string => COLOURS[series % COLOURS.length]!

const figure = (value: number): string =>
  value.toLocaleString(
    'en',
    Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  )

const escaped = (words: string): string => words.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`)

type Attributes = Record<string, string | number>

function tag(name: string, attributes: Attributes, content = ''): string {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${typeof value === 'number' ? Number(value.toFixed(1)) : escaped(value)}"`,
  )
  return `<${name}${pairs.join('')}${content ? `>${content}</${name}>` : '/>'}`
}

/** `y` is the middle of the letters. */
const text = (x: number, y: number, words: string, anchor: string, more: Attributes = {}): string =>
  tag('text', { x, y: y + 4, 'text-anchor': anchor, ...more }, escaped(words))

const line = (x1: number, y1: number, x2: number, y2: number, kind: 'grid' | 'reference'): string =>
  tag('line', { x1, y1, x2, y2, class: kind })

function svg(title: string, height: number, parts: string[]): string {
  const size = { width: WIDTH, height }
  const content = [
    tag('title', {}, escaped(title)),
    tag('style', {}, STYLE),
    tag('rect', { ...size, rx: 6, class: 'paper' }),
    text(MARGIN, MARGIN + 6, title, 'start', { class: 'title' }),
    ...parts,
  ]
  const root = {
    xmlns: 'http://www.w3.org/2000/svg',
    role: 'img',
    viewBox: `0 0 ${WIDTH} ${height}`,
    ...size,
  }
  return `${tag('svg', root, `\n${content.join('\n')}\n`)}\n`
}
