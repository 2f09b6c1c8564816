// People aim at what they saw a moment ago. So a control that has just taken another's place, or changed what it does,
// ignores the pointer until they can have seen that. This watches the whole page, so no component has to ask for it.

const CONTROLS = 'button, summary, select, label:has(> input), input[type=checkbox], [role=menuitem]'
/** Longer than a slow double click. */
const HOLD_MS = 600
/** What appears so soon after a press is taken for its result, which the person expects. */
const RESULT_MS = 150
/** A control that is off by less than this has stayed where it was. */
const SLACK_PX = 4

interface Place {
  control: Element
  meaning: string
  box: DOMRect
}

export function guardClicks(): void {
  let places = measure()
  /** Where controls were until lately. A place can be left in one update and taken in the next. */
  let vacated: (Place & { at: number })[] = []
  let pointer: DOMRect | undefined
  let press: { control: Element | null; meaning: string; stray: boolean; down: boolean } | undefined
  let actedAt = -Infinity

  function compare(): void {
    const [before, at] = [places, performance.now()]
    places = measure()
    vacated = vacated.filter((place) => at - place.at < HOLD_MS)
    for (const old of before.values()) if (!isSame(old, places.get(old.control))) vacated.push({ ...old, at })

    for (const place of places.values()) {
      const { control, meaning, box } = place
      const old = before.get(control)
      if (isSame(place, old)) continue
      const onlyMoved = old?.meaning === meaning
      // A press that has begun was aimed well, and the browser drops it if it ends on something else.
      if (onlyMoved && press?.down && control.contains(press.control)) continue
      const expected = !old && at - actedAt < RESULT_MS
      const cameUnderPointer = pointer && overlap(box, pointer) && !(onlyMoved && overlap(old.box, pointer))
      const tookPlace = vacated.some(
        (other) => (other.control !== control || other.meaning !== meaning) && overlap(box, other.box),
      )
      // A dialog covers controls that are still there, so only the pointer tells of that.
      if (cameUnderPointer || (tookPlace && !expected))
        control.animate({ pointerEvents: ['none', 'none'] }, HOLD_MS)
    }
  }

  function on<Type extends keyof WindowEventMap>(
    type: Type,
    listener: (event: WindowEventMap[Type]) => void,
  ): void {
    addEventListener(type, listener, { capture: true })
  }

  new MutationObserver(compare).observe(document.body, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ['aria-label', 'class', 'open', 'disabled', 'data-inert'],
  })
  on('change', compare)
  for (const type of ['scroll', 'resize'] as const) on(type, () => (places = measure()))
  for (const type of ['pointermove', 'pointerdown'] as const)
    on(type, ({ clientX, clientY }) => (pointer = around(clientX, clientY)))
  on('pointerdown', () => (actedAt = performance.now()))

  // Some people set their system's double click slower still. Its second half counts only on the same control.
  on('mousedown', ({ target, detail }) => {
    const control = (target as Element).closest(CONTROLS)
    const meaning = control ? meaningOf(control) : ''
    const differs = control !== press?.control || meaning !== press?.meaning
    press = { control, meaning, stray: detail === 2 && differs, down: true }
  })
  on('mouseup', () => press && (press.down = false))
  on('click', (event) => {
    actedAt = performance.now()
    if (event.detail === 2 && press?.stray) swallow(event)
  })

  // A key that is held down would press whatever gets the focus next.
  on('keydown', (event) => {
    const { key, repeat, target } = event
    const presses = key === 'Enter' || (key === ' ' && (target as Element).closest(CONTROLS))
    if (repeat && presses && !(target instanceof HTMLTextAreaElement)) swallow(event)
  })
}

function measure(): Map<Element, Place> {
  const places = Array.from(document.querySelectorAll(CONTROLS), (control) => ({
    control,
    meaning: meaningOf(control),
    box: control.getBoundingClientRect(),
  }))
  return new Map(places.filter(({ box }) => box.width > 0).map((place) => [place.control, place]))
}

function meaningOf(control: Element): string {
  const input = control instanceof HTMLInputElement ? control : control.querySelector('input')
  return `${control.ariaLabel} ${control.textContent} ${input?.type === 'checkbox' && input.checked}`
}

const isSame = (a: Place, b: Place | undefined): boolean =>
  a.meaning === b?.meaning && Math.hypot(a.box.x - b.box.x, a.box.y - b.box.y) < SLACK_PX

const overlap = (a: DOMRect, b: DOMRect): boolean =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom

const around = (x: number, y: number): DOMRect =>
  new DOMRect(x - SLACK_PX, y - SLACK_PX, 2 * SLACK_PX, 2 * SLACK_PX)

function swallow(event: Event): void {
  event.preventDefault()
  event.stopPropagation()
}
