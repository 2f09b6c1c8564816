import type { Participant } from '@sotto/client'
import { Mic, MicOff } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'

/** These have their own use for the space bar. */
const CONTROLS = 'input, textarea, select, button, summary, [role=menuitem], dialog'

interface Props {
  microphone: Pick<Participant, 'setMuted'>
  muted: boolean
}

/** Unmutes while the button or the space bar is held. Losing the focus mutes, as the release may be missed. */
export function PushToTalk({ microphone, muted }: Props): ReactNode {
  const button = useRef<HTMLButtonElement>(null)
  useEffect(() => {
    const unmounted = new AbortController()
    const { signal } = unmounted
    const release = (): void => microphone.setMuted(true)
    function press(event: KeyboardEvent): void {
      const control = (event.target as Element).closest(CONTROLS)
      if (event.code !== 'Space' || (control && control !== button.current)) return
      event.preventDefault()
      if (!event.repeat) microphone.setMuted(false)
    }
    addEventListener('keydown', press, { signal })
    addEventListener('keyup', ({ code }) => code === 'Space' && release(), { signal })
    for (const type of ['blur', 'pointerup', 'pointercancel']) addEventListener(type, release, { signal })
    release()
    return () => {
      unmounted.abort()
      release()
    }
  }, [microphone])
  return (
    <button
      ref={button}
      className={muted ? 'large toggle hold' : 'large toggle hold primary'}
      aria-pressed={!muted}
      onPointerDown={(event) => event.button === 0 && microphone.setMuted(false)}
      onContextMenu={(event) => event.preventDefault()}
    >
      {muted ? <MicOff /> : <Mic />} Hold to talk
    </button>
  )
}
