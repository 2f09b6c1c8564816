import { t } from '@sotto/protocol'
import { UserX } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Dialog, DialogActions, Name, tx } from '../../common/index.ts'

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
    <Dialog title={tx('Remove {name}?', { name: <Name>{name}</Name> })} onClose={onClose}>
      <p>
        {t(
          'They lose their place and the key, and the waiting room is turned on. They can knock again as a stranger.',
        )}
      </p>
      <DialogActions cancel={t('Keep them')} confirm={t('Remove')} onConfirm={remove} />
    </Dialog>
  )
}

export function useRemoveDialog(remove: (member: number) => void): [ReactNode, (who: Removal) => void] {
  const [who, ask] = useState<Removal>()
  const close = (): void => ask(undefined)
  return [who && <RemoveDialog name={who.name} remove={() => remove(who.member)} onClose={close} />, ask]
}

export function RemoveButton({ name, onClick }: { name: string; onClick: () => void }): ReactNode {
  return (
    <button
      className="icon plain danger"
      aria-label={t('Remove {name}', { name })}
      title={t('Remove')}
      onClick={onClick}
    >
      <UserX />
    </button>
  )
}
