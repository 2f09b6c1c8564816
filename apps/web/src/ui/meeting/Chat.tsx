import type { ChatMessage, MeetingView, Person } from '@sotto/client'
import { SendHorizontal } from 'lucide-react'
import { memo, type ReactNode, type SubmitEvent, useEffect, useRef, useState } from 'react'
import { ErrorMessage, type MeetingProps, Name, Names, roomName, useAttempt } from '../common/index.ts'

const STATES = { sending: 'sending…', sent: '', refused: 'not sent: its readers had changed' }

/** Who will read a message. Rooms are compared by number, since their names can change. */
interface Readers {
  /** Undefined for a message to everyone. */
  room: number | undefined
  name: string
  people: Person[]
}

function readersOf({ rooms, me, people }: MeetingView, toAll: boolean): Readers {
  if (rooms.length === 0 || !me || toAll) return { room: undefined, name: 'Everyone', people: [] }
  return {
    room: me.room,
    name: roomName(rooms, me.room),
    people: people.filter(({ room }) => room === me.room),
  }
}

/** A warning if the readers have changed since the draft was begun. It must then be sent a second time. */
function changeBetween(begun: Readers, now: Readers): ReactNode {
  if (begun.room !== now.room) {
    return (
      <>
        You began this for <Name>{begun.name}</Name>. Send it again for <Name>{now.name}</Name> to read it.
      </>
    )
  }
  const known = new Set(begun.people.map(({ member }) => member))
  const newcomers = now.people.filter(({ member }) => !known.has(member))
  if (newcomers.length === 0) return undefined
  return (
    <>
      <Names of={newcomers} /> came in after you began this. Send it again for them to read it too.
    </>
  )
}

/** Whether the next message goes to all rooms. A move resets the choice, as do rooms opening or closing. */
export function useChatToAll({ rooms, me }: MeetingView): [boolean, (on: boolean) => void] {
  const place = rooms.length > 0 && me ? `${me.room} ${me.nextRoom}` : undefined
  const [chosenAt, setChosenAt] = useState<string>()
  if (chosenAt !== undefined && chosenAt !== place) setChosenAt(undefined)
  return [chosenAt !== undefined, (on) => setChosenAt(on ? place : undefined)]
}

interface Props extends MeetingProps {
  toAll: boolean
  setToAll: (on: boolean) => void
}

export function Chat({ participant, view, toAll, setToAll }: Props): ReactNode {
  const { chat, rooms, me } = view
  const log = useRef<HTMLDivElement>(null)
  const [draft, setDraft] = useState('')
  const [refusal, attempt] = useAttempt()
  const readers = readersOf(view, toAll)
  const [begunFor, setBegunFor] = useState(readers)
  const [change, setChange] = useState<ReactNode>()

  const newest = chat.at(-1)?.key
  useEffect(() => {
    if (newest) log.current?.scrollTo(0, log.current.scrollHeight)
  }, [newest])

  function send(event: SubmitEvent): void {
    event.preventDefault()
    if (!draft.trim()) return
    const found = changeBetween(begunFor, readers)
    setChange(found)
    setBegunFor(readers)
    if (found) return
    attempt(() => {
      participant.say(draft, toAll ? 'all' : 'room')
      setDraft('')
      setToAll(false)
    })
  }

  function choose(all: boolean): void {
    setToAll(all)
    setBegunFor(readersOf(view, all))
    setChange(undefined)
  }

  return (
    <section className="chat" aria-label="Chat">
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, so a keyboard must reach it. */}
      <div ref={log} role="log" aria-label="Messages" tabIndex={0}>
        {chat.length === 0 && (
          <p className="quiet">The server cannot read the chat. It is gone when you close this tab.</p>
        )}
        {chat.map((message) => (
          <Message key={message.key} message={message} />
        ))}
      </div>
      <form className={toAll ? 'field to-all' : 'field'} onSubmit={send}>
        <ErrorMessage>{change ?? refusal}</ErrorMessage>
        {rooms.length > 0 && me && (
          <select
            aria-label="Send to"
            value={Number(toAll)}
            onChange={(event) => choose(event.target.value === '1')}
          >
            <option value={0} translate="no">
              To {roomName(rooms, me.room)}
            </option>
            <option value={1}>To everyone</option>
          </select>
        )}
        <div className="row joined">
          <input
            aria-label="Message"
            placeholder={toAll ? 'Write to everyone, in all rooms' : 'Write a message'}
            value={draft}
            maxLength={view.limits.chatLength}
            autoComplete="off"
            onChange={(event) => {
              if (!draft) setBegunFor(readers)
              setDraft(event.target.value)
            }}
          />
          <button className="icon" aria-label="Send" title="Send">
            <SendHorizontal />
          </button>
        </div>
      </form>
    </section>
  )
}

const Message = memo(function Message({ message }: { message: ChatMessage }): ReactNode {
  const { name, room, text, state } = message
  return (
    <div className="message">
      <div className="row joined">
        <Name className="name">{name}</Name>
        {room && <Name className="tag">{room}</Name>}
        <span className={state === 'refused' ? 'problem' : 'quiet'}>{STATES[state]}</span>
      </div>
      <p dir="auto" translate="no">
        {text}
      </p>
    </div>
  )
})
