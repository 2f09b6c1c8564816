import { type ComponentProps, type ReactNode, type SubmitEvent, useId } from 'react'

export function Field({ label, ...input }: { label: string } & ComponentProps<'input'>): ReactNode {
  const id = useId()
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input id={id} {...input} />
    </div>
  )
}

export function SelectField({ label, ...select }: { label: string } & ComponentProps<'select'>): ReactNode {
  const id = useId()
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} {...select} />
    </div>
  )
}

export function ErrorMessage({ children }: { children: ReactNode }): ReactNode {
  if (!children) return null
  return (
    <p className="problem" role="alert">
      {children}
    </p>
  )
}

/** Prevents a form's default submission, and returns a function that reads its text fields by name. */
export function readForm(event: SubmitEvent<HTMLFormElement>): (name: string) => string {
  event.preventDefault()
  const data = new FormData(event.currentTarget)
  return (name) => data.get(name) as string
}
