import type { MeetingView } from './view.ts'

/** Builds the view only when it is read, caches it until the next change, and notifies subscribers. */
export class ViewStore {
  readonly #build: () => MeetingView
  readonly #listeners = new Set<() => void>()
  #view: MeetingView | undefined

  constructor(build: () => MeetingView) {
    this.#build = build
  }

  get view(): MeetingView {
    return (this.#view ??= this.#build())
  }

  redraw(): void {
    this.#view = undefined
    for (const listener of this.#listeners) listener()
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  until(test: (view: MeetingView) => unknown): Promise<MeetingView> {
    return new Promise((resolve, reject) => {
      const check = (): void => {
        const { view } = this
        if (test(view)) resolve(view)
        else if (view.ending) reject(new Error(view.ending.message))
        else return
        unsubscribe()
      }
      const unsubscribe = this.subscribe(check)
      check()
    })
  }
}
