import { inEnglish, t } from '@sotto/protocol'
import { describeRule, explainVerdict, optionsOf, OUTCOMES, type PollView } from '../features/features.ts'
import type { Journal, JournalEvent } from '../session/visit/journal.ts'
import { asCsvText, toCsv } from './csv.ts'

const CSV_VERSION = 1
const STYLE = `body{font:11pt/1.45 system-ui,sans-serif;max-width:46rem;margin:2rem auto;padding:0 1rem}
table{border-collapse:collapse;width:100%}td{border-top:1px solid #bbb;padding:.3em .6em;vertical-align:top}
td,p{white-space:pre-line;overflow-wrap:anywhere}tr{break-inside:avoid}h2,h3{break-after:avoid}`

export interface MinutesOptions {
  /** Texts that were pinned for one room are left out unless this is set, since the other rooms did not see them. */
  roomPins?: boolean
  /** For dates and numbers on the page. */
  locale?: string
  /** Of the page's text. */
  language?: string
  direction?: 'ltr' | 'rtl'
}

interface Row {
  date?: number
  item: string
  text?: string
  number?: number
}

interface Section {
  heading: string
  rows: Row[]
}

/** A page to print. It has no script, and loads nothing. */
export function minutesAsHtml(
  journal: Journal,
  polls: readonly PollView[],
  options: MinutesOptions = {},
): string {
  const { locale, language = 'en', direction = 'ltr' } = options
  const escape = (text: string): string => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`)
  const time = (date: number): string => new Date(date).toLocaleTimeString(locale, { timeStyle: 'short' })
  const table = ({ heading, rows }: Section): string => {
    const cells = rows.map(({ date, item, text = '', number }) => [
      date === undefined ? '' : time(date),
      item,
      text,
      number?.toLocaleString(locale, { maximumFractionDigits: 20 }) ?? '',
    ])
    const used = (_: string, column: number): boolean => cells.some((row) => row[column])
    const html = cells.map((row) =>
      row
        .filter(used)
        .map((cell) => `<td><bdi>${escape(cell)}</bdi></td>`)
        .join(''),
    )
    return `<h2><bdi>${escape(heading)}</bdi></h2>\n<table>\n${html.map((row) => `<tr>${row}</tr>\n`).join('')}</table>`
  }
  const title = escape(t('Minutes: {title}', { title: journal.title ?? t('Meeting') }))
  const span = new Intl.DateTimeFormat(locale, { dateStyle: 'full', timeStyle: 'long' })
  return [
    `<!doctype html>\n<html lang="${escape(language)}" dir="${direction}">\n<meta charset="utf-8">`,
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`,
    `<meta name="viewport" content="width=device-width">\n<title>${title}</title>\n<style>${STYLE}</style>`,
    `<h1>${title}</h1>\n<p>${escape(span.formatRange(journal.from, Math.max(journal.from, journal.until)))}</p>`,
    ...sectionsOf(journal, polls, options).map(table),
    '</html>\n',
  ].join('\n')
}

/** Always in English, so that a program can read it. */
export function minutesAsCsv(
  journal: Journal,
  polls: readonly PollView[],
  options: MinutesOptions = {},
): string {
  const meeting: Row[] = [
    { item: 'Format version', number: CSV_VERSION },
    { item: 'Title', text: journal.title },
    { item: 'Began', date: journal.from },
    { item: journal.ended ? 'Ended' : 'Recorded until', date: journal.until },
  ]
  const sections = [
    { heading: 'Meeting', rows: meeting },
    ...inEnglish(() => sectionsOf(journal, polls, options)),
  ]
  const rows = sections.flatMap(({ heading, rows: own }) =>
    own.map(({ date, item, text = '', number }) => [
      asCsvText(heading),
      date === undefined ? '' : new Date(date).toISOString(),
      asCsvText(item),
      asCsvText(text),
      number,
    ]),
  )
  return toCsv(['Section', 'Time', 'Item', 'Text', 'Number'], rows, [true, true, true, true, false])
}

function sectionsOf(journal: Journal, polls: readonly PollView[], { roomPins }: MinutesOptions): Section[] {
  const { agenda, roll, present, isCut } = journal
  const leaving = present.flatMap(({ name, goneAt }): JournalEvent[] =>
    goneAt ? [{ type: 'left', date: goneAt, name }] : [],
  )
  const events = [...journal.events, ...leaving].sort((a, b) => a.date - b.date)
  const pins = events.flatMap((event) => {
    if (event.type !== 'pinned' || (event.room && !roomPins)) return []
    const item = event.room ? t('To {name}', { name: event.room }) : t('To everyone')
    return { date: event.date, item, text: event.text }
  })
  const cut = isCut ? [{ item: t('There were too many events, so the later ones are missing.') }] : []
  return [
    { heading: t('Agenda'), rows: agenda ? [{ item: agenda }] : [] },
    { heading: t('Quorum'), rows: roll ? [...countRows(roll), ...events.flatMap(quorumRow)] : [] },
    { heading: t('Roll'), rows: roll?.entries.map(rollRow) ?? [] },
    { heading: t('Who came and left'), rows: [...events.flatMap(attendanceRow), ...cut] },
    { heading: t('Pinned texts'), rows: pins },
    ...polls.toSorted((a, b) => a.date - b.date).map(pollSection),
  ].filter(({ rows }) => rows.length > 0)
}

type RollRecord = NonNullable<Journal['roll']>

function countRows({ total, present, quorum }: RollRecord): Row[] {
  return [
    { item: t('On the roll'), number: total },
    { item: t('Most present at once'), number: present },
    ...(quorum === undefined ? [] : [{ item: t('Needed for a quorum'), number: quorum }]),
    ...(quorum !== undefined && present < quorum ? [{ item: t('No quorum') }] : []),
  ]
}

function quorumRow(event: JournalEvent): Row[] {
  if (event.type !== 'quorum') return []
  return [
    { date: event.date, item: event.reached ? t('Quorum reached') : t('Quorum lost'), number: event.present },
  ]
}

function rollRow({ name, weight, proxy, present }: RollRecord['entries'][number]): Row {
  const inPerson = present ? t('Present') : t('Absent')
  return { item: name, text: proxy ? t('By proxy: {name}', { name: proxy }) : inPerson, number: weight }
}

function attendanceRow(event: JournalEvent): Row[] {
  const { date } = event
  switch (event.type) {
    case 'joined':
      return [{ date, item: t('Came'), text: event.name }]
    case 'left':
      return [{ date, item: t('Left'), text: event.name }]
    case 'renamed':
      return [{ date, item: t('Renamed'), text: t('{formerName} is now called {name}.', event) }]
    case 'gap':
      return [
        { date, item: t('No record'), text: t('This device had no news of the meeting from here.') },
        { date: event.until, item: t('Record goes on') },
      ]
    default:
      return []
  }
}

function pollSection(poll: PollView): Section {
  const { question, rule, tally, verdict, date } = poll
  const heading = t('Poll: {question}', { question: question.text })
  const held = { date, item: poll.showOfHands ? t('Show of hands') : t('Secret ballot') }
  if (!tally || !verdict) return { heading, rows: [held, { item: t('No result.') }] }
  const options = optionsOf(question) ?? []
  const rows: Row[] = [
    { ...held, text: describeRule(question, rule) },
    ...options.map((option, i) => ({ item: option, number: tally.counts![i] })),
    ...(question.kind === 'number' ? [{ item: t('Average'), number: tally.averages?.[0] }] : []),
    { item: t('Voted'), number: tally.voted },
    {
      item: verdict.outcome ? t(OUTCOMES[verdict.outcome]) : t('Result'),
      text: explainVerdict({ question, rule, tally, verdict }),
    },
    { item: t('Poll code'), text: poll.code },
  ]
  return { heading, rows: rows.filter(({ text, number, date: at }) => text || number !== undefined || at) }
}
