import { UserError } from '@sotto/protocol'
import { useCallback, useState, useSyncExternalStore } from 'react'
import type { Watchable } from '../../state/observable.ts'
import type { Attempt } from './props.ts'

export function useView<View>(source: Watchable<View>): View {
  return useSelector(source, (view) => view)
}

/** Draws the component again only when the selected part of the view changes. */
export function useSelector<View, Part>(source: Watchable<View>, select: (view: View) => Part): Part {
  const subscribe = useCallback((listener: () => void) => source.subscribe(listener), [source])
  return useSyncExternalStore(subscribe, () => select(source.view))
}

/** Gives a function that runs a command, and the message of the `UserError` with which it last failed. */
export function useAttempt(): [
  problem: string | undefined,
  attempt: Attempt,
  set: (problem?: string) => void,
] {
  const [problem, setProblem] = useState<string>()
  const attempt = useCallback((command: () => void) => {
    try {
      command()
      setProblem(undefined)
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      setProblem(error.message)
    }
  }, [])
  return [problem, attempt, setProblem]
}
