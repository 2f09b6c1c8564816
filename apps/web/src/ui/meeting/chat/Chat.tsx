import { checkFileSize, type Recipient } from '@sotto/client'
import { t, UserError } from '@sotto/protocol'
import { Paperclip, SendHorizontal, X } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, type SubmitEvent, useRef, useState } from 'react'
import { ErrorMessage, Name, Names, tx, useAttempt, type VisitProps } from '../../common/index.ts'
import { ChatLog } from './ChatLog.tsx'
import { type Readers, readersOf, type RecipientChoice } from './recipient.ts'
import { RecipientMenu } from './RecipientMenu.tsx'

/** A warning if the readers have changed since the draft was begun. It must then be sent a second time. */
function changeBetween(begun: Readers, now: Readers): ReactNode {
  if (begun.id !== now.id) {
    return tx('You began this for {before}. Send it again for {now} to read it.', {
      before: <Name>{begun.name}</Name>,
      now: <Name>{now.name}</Name>,
    })
  }
  const known = new Set(begun.people.map(({ member }) => member))
  const newcomers = now.people.filter(({ member }) => !known.has(member))
  if (newcomers.length === 0) return undefined
  return tx('{names} came in after you began this. Send it again for them to read it too.', {
    names: <Names of={newcomers} />,
  })
}

/** A touch keyboard has no Shift+Enter, so there Enter begins a new line. */
function sendOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  const { key, shiftKey, nativeEvent, currentTarget } = event
  if (key !== 'Enter' || shiftKey || nativeEvent.isComposing || matchMedia('(pointer: coarse)').matches)
    return
  event.preventDefault()
  if (!event.repeat) currentTarget.form!.requestSubmit()
}

export function Chat({
  participant,
  view,
  visit,
  recipient,
  setRecipient,
}: VisitProps & RecipientChoice): ReactNode {
  const [draft, setDraft] = useState(visit.chatDraft)
  const [file, setFile] = useState<{ name: string; content: Uint8Array }>()
  const picker = useRef<HTMLInputElement>(null)
  const [refusal, attempt, setRefusal] = useAttempt()
  const readers = readersOf(view, recipient)
  const [begunFor, setBegunFor] = useState<Readers>(draft ? { id: '', name: '…', people: [] } : readers)
  const [change, setChange] = useState<ReactNode>()
  const isEmpty = !draft.trim() && !file

  function type(text: string): void {
    if (isEmpty) setBegunFor(readers)
    visit.keepChatDraft(text)
    setDraft(text)
  }

  async function attach(input: HTMLInputElement): Promise<void> {
    const [picked] = input.files ?? []
    if (!picked) return
    if (isEmpty) setBegunFor(readers)
    try {
      checkFileSize(picked.size)
      setFile({ name: picked.name, content: new Uint8Array(await picked.arrayBuffer()) })
      setRefusal(undefined)
    } catch (error) {
      setRefusal(error instanceof UserError ? error.message : t('The file could not be read.'))
    }
    input.value = ''
  }

  function send(event: SubmitEvent): void {
    event.preventDefault()
    if (isEmpty) return
    const found = changeBetween(begunFor, readers)
    setChange(found)
    setBegunFor(readers)
    if (found) return
    attempt(() => {
      if (file) participant.shareFile(file.name, file.content, recipient)
      setFile(undefined)
      if (draft.trim()) participant.say(draft, recipient)
      type('')
      if (recipient === 'all') setRecipient('room')
    })
  }

  function choose(chosen: Recipient): void {
    setRecipient(chosen)
    setBegunFor(readersOf(view, chosen))
    setChange(undefined)
  }

  return (
    <section className="chat" aria-label={t('Chat')}>
      <ChatLog participant={participant} view={view} />
      <form className={recipient === 'all' ? 'field to-all' : 'field'} onSubmit={send}>
        <ErrorMessage>{change ?? refusal}</ErrorMessage>
        {file && (
          <div className="row joined attachment">
            <Paperclip /> <Name className="name">{file.name}</Name>
            <span className="quiet">{t('The server sees that you send a file.')}</span>
            <button
              type="button"
              className="icon plain"
              aria-label={t('Remove the file')}
              onClick={() => setFile(undefined)}
            >
              <X />
            </button>
          </div>
        )}
        <div className="row joined small">
          <RecipientMenu view={view} recipient={recipient} onChange={choose} />
          <input ref={picker} type="file" hidden onChange={({ target }) => void attach(target)} />
          <button
            type="button"
            className="icon"
            aria-label={t('Attach a file')}
            title={t('Attach a file')}
            onClick={() => picker.current?.click()}
          >
            <Paperclip />
          </button>
        </div>
        <div className="row joined ends">
          <textarea
            aria-label={t('Message')}
            placeholder={recipient === 'all' ? t('Write to everyone, in all rooms') : t('Write a message')}
            dir={draft ? 'auto' : undefined}
            rows={2}
            value={draft}
            onChange={({ target }) => type(target.value)}
            onKeyDown={sendOnEnter}
          />
          <button className="icon primary" aria-label={t('Send')} title={t('Send')}>
            <SendHorizontal className="points-on" />
          </button>
        </div>
      </form>
    </section>
  )
}
