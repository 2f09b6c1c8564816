import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import { InvariantCheck, type SentFrame } from './invariant-check.ts'

const LOUDNESS = 1 / 8
/** Everyone talks, with a regular pause that is long enough to release a microphone held for a move. */
const SPEECH = { periodMs: 5000, pauseMs: 1100, staggerMs: 700 }
const LONG_ABSENCE_MS = 30_000
/** A client may start to count an absence this much later than the check does. */
const NOTICING_MS = 1500
const WAKING_MS = 100

/** Checks that only its owner opens a microphone, and that no audio leaves while it shows as closed. */
export class MicrophoneCheck extends InvariantCheck {
  protected readonly invariant = 'microphone'
  /** For each microphone that only its owner may reopen, what closed it. Other holds end by themselves. */
  readonly #closedBy = new Map<SimulatedTab, string>()
  readonly #lastPresent = new Map<SimulatedTab, number>()

  /** The microphone's next sample. It is negative while it must be closed, so a leak shows in frames. */
  voice(tab: SimulatedTab): number {
    if (!this.#talks(tab)) return 0
    return tab.screen.microphone === 'open' && !this.#closedBy.has(tab) ? LOUDNESS : -LOUDNESS
  }

  /** Call just before the owner presses the mute button. The button cannot undo the host's mute. */
  presses(tab: SimulatedTab, muted: boolean): void {
    if (muted) this.#close(tab, 'an own mute')
    else if (!isSilencedByHost(tab)) this.#closedBy.delete(tab)
  }

  override rendered(tab: SimulatedTab): void {
    this.#noteAbsence(tab)
    const { muted, me, microphone } = tab.screen
    if (isSilencedByHost(tab)) this.#close(tab, "the host's mute")
    else if (muted) this.#close(tab, 'a mute')
    // A screen needs a moment to catch up after its device wakes. `sent` still checks the audio.
    if (microphone !== 'open' || tab.asleep || this.meeting.now < tab.wokeAt + WAKING_MS) return
    const cause = me?.hostMuted && !tab.leads ? "the host's mute" : this.#closedBy.get(tab)
    if (cause) this.violate(`${tab.name}'s microphone is open by itself, after ${cause}`)
  }

  override sent(tab: SimulatedTab, { samples }: SentFrame): void {
    const cause = this.#closedBy.get(tab)
    if (this.#talks(tab) && tab.screen.microphone !== 'open')
      this.count(`frames while talking into a microphone that is ${tab.screen.microphone}`)
    if (samples.some((sample) => sample < 0))
      this.violate(
        `${tab.name} sent what was said into a closed microphone${cause ? `, after ${cause}` : ''}`,
      )
  }

  override step(): void {
    // A screen that is never rendered again would go on showing an open microphone.
    for (const tab of this.meeting.honestTabs) this.rendered(tab)
  }

  #talks({ person }: SimulatedTab): boolean {
    const { now, people } = this.meeting
    return (now + SPEECH.staggerMs * people.indexOf(person)) % SPEECH.periodMs >= SPEECH.pauseMs
  }

  #noteAbsence(tab: SimulatedTab): void {
    const { now } = this.meeting
    if (now - (this.#lastPresent.get(tab) ?? now) > LONG_ABSENCE_MS + NOTICING_MS)
      this.#close(tab, 'a long absence')
    if (tab.screen.phase === 'joined' && !tab.asleep) this.#lastPresent.set(tab, now)
  }

  #close(tab: SimulatedTab, cause: string): void {
    if (this.#closedBy.has(tab)) return
    this.#closedBy.set(tab, cause)
    this.count(`microphones closed by ${cause}`)
  }
}

function isSilencedByHost({ screen }: SimulatedTab): boolean {
  return screen.microphone === 'host-muted' || screen.microphone === 'audience'
}
