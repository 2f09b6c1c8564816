import type { ReactNode } from 'react'
import { Dialog, DialogActions } from '../../common/Dialog.tsx'
import { Name } from '../../common/Name.tsx'

export interface Removal {
  member: number
  name: string
}

interface Props {
  name: string
  remove: () => void
  onClose: () => void
}

export function RemoveDialog({ name, remove, onClose }: Props): ReactNode {
  return (
    <Dialog
      title={
        <>
          Remove <Name>{name}</Name>?
        </>
      }
      onClose={onClose}
    >
      <p>
        They lose their place and the key, and the waiting room is turned on. They can knock again as a
        stranger.
      </p>
      <DialogActions cancel="Keep them" confirm="Remove" onConfirm={remove} />
    </Dialog>
  )
}
