import { LIMITS } from '@sotto/protocol'
import { type ReactNode, useId, useState } from 'react'

interface Props {
  running: boolean
  set: (minutes?: number) => void
}

export function TimerForm({ running, set }: Props): ReactNode {
  const id = useId()
  const [minutes, setMinutes] = useState('10')
  return (
    <form
      className="row timer"
      onSubmit={(event) => {
        event.preventDefault()
        set(Number(minutes))
      }}
    >
      <label htmlFor={id}>Minutes until they close</label>
      <input
        id={id}
        type="number"
        min={1}
        max={LIMITS.timerMinutes}
        required
        value={minutes}
        onChange={(event) => setMinutes(event.target.value)}
      />
      <button>Set timer</button>
      {running && (
        <button type="button" onClick={() => set()}>
          Cancel timer
        </button>
      )}
    </form>
  )
}
