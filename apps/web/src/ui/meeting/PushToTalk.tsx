import type { Participant } from '@sotto/client'
import { t } from '@sotto/protocol'
import { Mic, MicOff } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'

/** These have their own use for the space bar, unless they have the focus only because they were clicked. */
const CONTROLS = 'button, summary, input[type=checkbox], input[type=radio], [role=tab]'
const FIELDS = 'input:not([type=checkbox], [type=radio]), textarea, select, [role=menuitem], dialog'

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
    let reachedByKeyboard = false
    function press(event: KeyboardEvent): void {
      const target = event.target as Element
      if (event.key === 'Tab') reachedByKeyboard = true
      const isControl = reachedByKeyboard && target !== button.current && target.closest(CONTROLS)
      if (event.code !== 'Space' || isControl || target.closest(FIELDS)) return
      event.preventDefault()
      event.stopPropagation()
      if (!event.repeat) microphone.setMuted(false)
    }
    function lift(event: KeyboardEvent): void {
      if (event.code !== 'Space') return
      // Firefox presses a button as the key comes up.
      if (!reachedByKeyboard && !(event.target as Element).closest(FIELDS)) event.preventDefault()
      release()
    }
    addEventListener('pointerdown', () => (reachedByKeyboard = false), { signal, capture: true })
    addEventListener('keydown', press, { signal, capture: true })
    addEventListener('keyup', lift, { signal, capture: true })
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
      {muted ? <MicOff /> : <Mic />} {t('Hold to talk')}
    </button>
  )
}
