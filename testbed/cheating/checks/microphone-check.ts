// No microphone opens without its owner's act, and none is open while the screen says that it is closed.
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { Check, CheckedMeeting, SentFrame } from './check.ts'

const LOUDNESS = 1 / 8
/** Everyone talks, but for a pause that is long enough to end a hold. */
const SPEECH = { periodMs: 5000, pauseMs: 1100, staggerMs: 700 }
const LONG_ABSENCE_MS = 30_000
/** A client may count an absence from a little later than the script does. */
const NOTICING_MS = 1500
const WAKING_MS = 100

export class MicrophoneCheck implements Check {
  readonly #meeting: CheckedMeeting
  /** Why only the owner's act may open it. Other holds end by themselves. */
  readonly #closedBy = new Map<SimulatedTab, string>()
  readonly #lastPresent = new Map<SimulatedTab, number>()

  constructor(meeting: CheckedMeeting) {
    this.#meeting = meeting
  }

  /** What is said under a closed microphone has the other sign, so each sample that leaves tells whether it may. */
  voice(tab: SimulatedTab): number {
    if (!this.#talks(tab)) return 0
    return tab.screen.microphone === 'open' && !this.#closedBy.has(tab) ? LOUDNESS : -LOUDNESS
  }

  /** Call just before the owner presses the button. It does not work against the host's mute. */
  presses(tab: SimulatedTab, muted: boolean): void {
    if (muted) this.#close(tab, 'an own mute')
    else if (!isSilencedByHost(tab)) this.#closedBy.delete(tab)
  }

  rendered(tab: SimulatedTab): void {
    this.#noteAbsence(tab)
    const { muted, me, microphone } = tab.screen
    if (isSilencedByHost(tab)) this.#close(tab, "the host's mute")
    else if (muted) this.#close(tab, 'a mute')
    // A screen that was open when its device fell asleep needs a moment. No sound may leave meanwhile.
    if (microphone !== 'open' || tab.asleep || this.#meeting.now < tab.wokeAt + WAKING_MS) return
    const cause = me?.hostMuted && !tab.leads ? "the host's mute" : this.#closedBy.get(tab)
    if (cause)
      this.#meeting.violate('microphone', `${tab.label}'s microphone is open by itself, after ${cause}`)
  }

  sent(tab: SimulatedTab, { samples }: SentFrame): void {
    const meeting = this.#meeting
    const cause = this.#closedBy.get(tab)
    if (this.#talks(tab) && tab.screen.microphone !== 'open')
      meeting.coverage.count(
        'checked',
        `frames while talking into a microphone that is ${tab.screen.microphone}`,
      )
    if (samples.some((sample) => sample < 0))
      meeting.violate(
        'microphone',
        `${tab.label} sent what was said into a closed microphone${cause ? `, after ${cause}` : ''}`,
      )
  }

  step(): void {
    // A screen that is not redrawn goes on saying "open".
    for (const tab of this.#meeting.honestTabs) this.rendered(tab)
  }

  #talks({ person }: SimulatedTab): boolean {
    const { now, people } = this.#meeting
    return (now + SPEECH.staggerMs * people.indexOf(person)) % SPEECH.periodMs >= SPEECH.pauseMs
  }

  #noteAbsence(tab: SimulatedTab): void {
    const { now } = this.#meeting
    if (now - (this.#lastPresent.get(tab) ?? now) > LONG_ABSENCE_MS + NOTICING_MS)
      this.#close(tab, 'a long absence')
    if (tab.screen.phase === 'joined' && !tab.asleep) this.#lastPresent.set(tab, now)
  }

  #close(tab: SimulatedTab, cause: string): void {
    if (this.#closedBy.has(tab)) return
    this.#closedBy.set(tab, cause)
    this.#meeting.coverage.count('checked', `microphones closed by ${cause}`)
  }
}

function isSilencedByHost({ screen }: SimulatedTab): boolean {
  return screen.microphone === 'host-muted' || screen.microphone === 'audience'
}
