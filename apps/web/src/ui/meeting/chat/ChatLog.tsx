import type { ChatMessage, FileTransfer, JournalEvent, Participant, SharedFile } from '@sotto/client'
import { phrase, t } from '@sotto/protocol'
import { ArrowDown, Download } from 'lucide-react'
import { type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react'
import { pageLanguage } from '../../../i18n/language.ts'
import { download } from '../../../state/files.ts'
import {
  ErrorMessage,
  LinkedText,
  type MeetingProps,
  memoPerLanguage,
  Name,
  tx,
  useAttempt,
} from '../../common/index.ts'

const STATES = { sending: phrase('sending…'), sent: '', refused: phrase('not sent: its readers had changed') }
/** Someone who is this near the end is following the chat, and not reading back. */
const END_PX = 24

export function ChatLog({ participant, view: { chat, files } }: MeetingProps): ReactNode {
  const log = useRef<HTMLDivElement>(null)
  const place = useRef({ follows: true, top: 0 })
  const events = participant.journal?.events
  const remarks = useMemo(
    () => events?.filter(({ type }) => type === 'renamed' || type === 'missed-chat'),
    [events],
  )
  const entries = [...chat, ...(remarks ?? [])].sort((a, b) => a.date - b.date)
  const newest = chat.at(-1)
  const [readUpTo, setReadUpTo] = useState<number>()

  const keepPlace = (): void => {
    const { follows, top } = place.current
    log.current!.scrollTop = follows ? log.current!.scrollHeight : top
  }
  // A hidden panel forgets its position, and a turned screen changes it.
  useEffect(() => {
    const resizes = new ResizeObserver(keepPlace)
    resizes.observe(log.current!)
    return () => resizes.disconnect()
  }, [])
  const justWritten = newest?.state === 'sending' ? newest.key : undefined
  useLayoutEffect(() => void (place.current.follows ||= justWritten !== undefined), [justWritten])
  const outline = `${entries.length} ${newest?.key}`
  useLayoutEffect(() => {
    if (outline && place.current.follows) keepPlace()
  }, [outline])

  function notePlace({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void {
    if (clientHeight === 0) return
    const follows = scrollHeight - scrollTop - clientHeight < END_PX
    place.current = { follows, top: scrollTop }
    setReadUpTo(follows ? undefined : (readUpTo ?? newest?.date))
  }

  return (
    <div className="log">
      <div
        ref={log}
        role="log"
        aria-label={t('Messages')}
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, so a keyboard must reach it.
        tabIndex={0}
        onScroll={({ currentTarget }) => notePlace(currentTarget)}
      >
        {entries.length === 0 && (
          <p className="quiet">
            {t('The server cannot read the chat. It is gone when you leave, or close this tab.')}
          </p>
        )}
        {entries.map((entry) =>
          'key' in entry ? (
            <Message
              key={entry.key}
              message={entry}
              participant={participant}
              {...(entry.file && files[entry.file.id])}
            />
          ) : (
            <Remark key={JSON.stringify(entry)} event={entry} />
          ),
        )}
      </div>
      {readUpTo !== undefined && newest && newest.date > readUpTo && (
        <button className="chip good" onClick={() => log.current!.scrollTo(0, log.current!.scrollHeight)}>
          <ArrowDown /> {t('New messages')}
        </button>
      )}
    </div>
  )
}

function Remark({ event }: { event: JournalEvent }): ReactNode {
  return (
    <p className="quiet remark">
      {event.type === 'renamed'
        ? tx('{formerName} is now called {name}.', {
            formerName: <Name>{event.formerName}</Name>,
            name: <Name>{event.name}</Name>,
          })
        : t('You may have missed messages here, while you were not connected.')}
    </p>
  )
}

interface MessageProps extends Partial<FileTransfer> {
  message: ChatMessage
  participant: Participant
}

const Message = memoPerLanguage(function Message({
  message,
  participant,
  ...transfer
}: MessageProps): ReactNode {
  const { name, room, to, mine, text, file, state } = message
  const readers = to ?? room
  return (
    <div className={to ? 'message direct' : 'message'}>
      <div className="row">
        <Name className="name">{name}</Name>
        <span className="tag">
          {!readers && t('To everyone')}
          {room && tx('To {name}', { name: <Name>{room}</Name> })}
          {to && (mine ? tx('Only to {name}', { name: <Name>{to}</Name> }) : t('Only to you'))}
        </span>
        {state !== 'sent' && transfer.state !== 'no-space' && (
          <span className={state === 'refused' ? 'problem' : 'quiet'}>{t(STATES[state])}</span>
        )}
      </div>
      {file ? <FileRow file={file} participant={participant} {...transfer} /> : <LinkedText text={text} />}
    </div>
  )
})

function formatSize(bytes: number): string {
  const [unit, size] = bytes < 2 ** 20 ? ['kilobyte', Math.ceil(bytes / 1024)] : ['megabyte', bytes / 2 ** 20]
  return size.toLocaleString(pageLanguage.locale, { style: 'unit', unit, maximumFractionDigits: 1 })
}

/** A file is only ever saved, under a type that no browser shows. */
function FileRow({
  file,
  participant,
  state,
  progress,
}: Omit<MessageProps, 'message'> & { file: SharedFile }): ReactNode {
  const [problem, attempt] = useAttempt()
  const save = (): void =>
    attempt(() => download(file.name, participant.openFile(file), 'application/octet-stream'))
  return (
    <div className="field file">
      <div className="row joined">
        <Name className="name">{file.name}</Name>
        <span className="quiet one-line size">{formatSize(file.size)}</span>
        <span className="spacer" />
        <button
          aria-label={t('Download {name}', { name: file.name })}
          disabled={state !== 'ready'}
          onClick={save}
        >
          <Download /> {t('Download')}
        </button>
      </div>
      {state === 'moving' && (
        <progress aria-label={t('Transfer of {name}', { name: file.name })} value={progress} />
      )}
      <ErrorMessage>
        {problem ??
          (state === 'no-space'
            ? t('It was not sent: the server has no space for it now. Try again in a few minutes.')
            : state === 'gone' && t('This file is no longer there. Ask for it again.'))}
      </ErrorMessage>
    </div>
  )
}
