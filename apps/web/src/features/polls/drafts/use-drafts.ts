import type { PollDraft } from '@sotto/protocol'
import { useEffect, useState } from 'react'
import { changeDrafts, keyOfDraft, readDrafts } from './draft-store.ts'

/** The methods throw a UserError if the change cannot be stored. */
export interface Drafts {
  list: PollDraft[]
  save(draft: PollDraft, replacing?: PollDraft): void
  remove(draft: PollDraft): void
}

/** `meeting` must be the same array at each draw. */
export function useDrafts(meeting: Uint8Array): Drafts {
  const [list, setList] = useState(() => readDrafts(meeting))
  useEffect(() => {
    const refresh = (): void => setList(readDrafts(meeting))
    addEventListener('storage', refresh)
    return () => removeEventListener('storage', refresh)
  }, [meeting])

  function change(changed: (drafts: PollDraft[]) => PollDraft[]): void {
    changeDrafts(meeting, changed)
    setList(readDrafts(meeting))
  }

  return {
    list,
    save: (draft, replacing) =>
      change((drafts) => {
        const index = replacing ? drafts.map(keyOfDraft).indexOf(keyOfDraft(replacing)) : -1
        return index < 0 ? [...drafts, draft] : drafts.with(index, draft)
      }),
    remove: (draft) => change((drafts) => drafts.filter((one) => keyOfDraft(one) !== keyOfDraft(draft))),
  }
}
