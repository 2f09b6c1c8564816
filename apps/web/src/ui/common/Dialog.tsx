import type { LucideIcon } from 'lucide-react'
import { type ReactNode, useEffect, useId, useRef, useState } from 'react'

interface DialogProps {
  title: ReactNode
  children: ReactNode
  wide?: boolean
  onClose: () => void
}

/** A modal dialog, open for as long as it is rendered. A `<form method="dialog">` inside closes it. */
export function Dialog({ title, children, wide, onClose }: DialogProps): ReactNode {
  const id = useId()
  const dialog = useRef<HTMLDialogElement>(null)
  useEffect(() => dialog.current?.showModal(), [])
  // React lets the close of a dialog inside this one bubble.
  return (
    <dialog
      ref={dialog}
      className={wide ? 'card wide' : 'card'}
      aria-labelledby={id}
      onClose={({ target }) => target === dialog.current && onClose()}
    >
      <div className="stack">
        <h2 id={id}>{title}</h2>
        {children}
      </div>
    </dialog>
  )
}

interface ButtonProps extends Omit<DialogProps, 'onClose'> {
  icon?: LucideIcon
  face: ReactNode
  className?: string
  label?: string
}

export function DialogButton({ icon: Icon, face, className, label, ...dialog }: ButtonProps): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <>
      <button type="button" className={className} aria-label={label} onClick={() => setOpen(true)}>
        {Icon && <Icon />}
        {Icon && ' '}
        {face}
      </button>
      {open && <Dialog {...dialog} onClose={() => setOpen(false)} />}
    </>
  )
}

interface ActionsProps {
  cancel: string
  confirm?: string
  onConfirm?: () => void
  children?: ReactNode
}

/** A dialog's buttons. Cancel comes first, so that it has the focus. */
export function DialogActions({ cancel, confirm, onConfirm, children }: ActionsProps): ReactNode {
  return (
    <form method="dialog" className="row">
      <button>{cancel}</button>
      {children}
      {confirm && (
        <button className="danger" onClick={onConfirm}>
          {confirm}
        </button>
      )}
    </form>
  )
}
