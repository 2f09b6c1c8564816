// Guards against misclicks. People aim at what they saw a moment ago, so a control that has just replaced
// another, or changed its label, ignores the pointer briefly. It covers the whole page, with no opt-in.

const CONTROLS = 'button, summary, select, label:not([for]), input[type=checkbox], [role=menuitem]'
/** Longer than a slow double click. */
const HOLD_MS = 600
/** A control that appears this soon after a press is the expected result of it, and is not held. */
const RESULT_MS = 150
/** A control that has moved by less than this counts as not having moved. */
const SLACK_PX = 4

interface Place {
  control: Element
  label: string
  box: DOMRect
}

export function guardClicks(): void {
  let places = measure()
  /** Where controls recently were. A place can be vacated in one update and filled in the next. */
  let vacated: (Place & { at: number })[] = []
  let pointer: DOMRect | undefined
  let press: { control: Element | null; label: string; stray: boolean; down: boolean } | undefined
  let actedAt = -Infinity

  function compare(): void {
    const [before, at] = [places, performance.now()]
    places = measure()
    vacated = vacated.filter((place) => at - place.at < HOLD_MS)
    for (const old of before.values()) if (!isSame(old, places.get(old.control))) vacated.push({ ...old, at })

    for (const place of places.values()) {
      const { control, label, box } = place
      const old = before.get(control)
      if (isSame(place, old)) continue
      const onlyMoved = old?.label === label
      // A press in progress is left alone: the browser itself drops it if it ends on something else.
      if (onlyMoved && press?.down && control.contains(press.control)) continue
      const expected = !old && at - actedAt < RESULT_MS
      const cameUnderPointer = pointer && overlap(box, pointer) && !(onlyMoved && overlap(old.box, pointer))
      const tookPlace = vacated.some(
        (other) => (other.control !== control || other.label !== label) && overlap(box, other.box),
      )
      // A dialog covers controls without removing them, so only the pointer's position reveals that case.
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

  // A double click can be slower than HOLD_MS, so its second click counts only on the same control.
  on('mousedown', ({ target, detail }) => {
    const control = (target as Element).closest(CONTROLS)
    const label = control ? labelOf(control) : ''
    const differs = control !== press?.control || label !== press?.label
    press = { control, label, stray: detail === 2 && differs, down: true }
  })
  on('mouseup', () => press && (press.down = false))
  on('click', (event) => {
    actedAt = performance.now()
    if (event.detail === 2 && press?.stray) suppress(event)
  })

  // A key that is held down would press whatever gets the focus next.
  on('keydown', (event) => {
    const { key, repeat, target } = event
    const presses = key === 'Enter' || (key === ' ' && (target as Element).closest(CONTROLS))
    if (repeat && presses && !(target instanceof HTMLTextAreaElement)) suppress(event)
  })
}

function measure(): Map<Element, Place> {
  const places = Array.from(document.querySelectorAll(CONTROLS), (control) => ({
    control,
    label: labelOf(control),
    box: control.getBoundingClientRect(),
  }))
  return new Map(places.filter(({ box }) => box.width > 0).map((place) => [place.control, place]))
}

function labelOf(control: Element): string {
  const input = control instanceof HTMLInputElement ? control : control.querySelector('input')
  return `${control.getAttribute('aria-label')} ${control.textContent} ${input?.type === 'checkbox' && input.checked}`
}

const isSame = (a: Place, b: Place | undefined): boolean =>
  a.label === b?.label && Math.hypot(a.box.x - b.box.x, a.box.y - b.box.y) < SLACK_PX

const overlap = (a: DOMRect, b: DOMRect): boolean =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom

const around = (x: number, y: number): DOMRect =>
  new DOMRect(x - SLACK_PX, y - SLACK_PX, 2 * SLACK_PX, 2 * SLACK_PX)

function suppress(event: Event): void {
  event.preventDefault()
  event.stopPropagation()
}
