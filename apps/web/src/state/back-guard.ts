import { Observable } from './observable.ts'

const GUARD = 'in a meeting'

/** Keeps Back, and a link that is pasted over this one, from ending a meeting unasked. Its view is whether to ask. */
export class BackGuard extends Observable<boolean> {
  #steps = 0

  constructor() {
    super(false)
  }

  /** Adds an entry to the history, so that Back stays in this page. */
  arm(): void {
    if (history.state !== GUARD) history.pushState(GUARD, '', location.href)
  }

  /** Call once the history has moved, with the address of the meeting. */
  intercept(link: string, isSameMeeting: boolean): void {
    if (history.state === GUARD && isSameMeeting) return
    this.#steps = isSameMeeting ? -2 : -1
    history.pushState(GUARD, '', link)
    this.set(true)
  }

  stay(): void {
    this.set(false)
  }

  /** Call after leaving the meeting. */
  goOn(): void {
    this.set(false)
    history.go(this.#steps)
  }
}
