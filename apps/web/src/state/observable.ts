/** Anything that React can watch. The view is replaced at each change, and never changed in place. */
export interface Watchable<View> {
  readonly view: View
  subscribe(listener: () => void): () => void
}

/** The base of the state classes: it holds a view, and calls its listeners when `set` replaces it. */
export class Observable<View> implements Watchable<View> {
  readonly #listeners = new Set<() => void>()
  #view: View

  constructor(view: View) {
    this.#view = view
  }

  get view(): View {
    return this.#view
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  protected set(view: View): void {
    this.#view = view
    for (const listener of this.#listeners) listener()
  }
}
