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

export function TextArea({ label, ...area }: { label: string } & ComponentProps<'textarea'>): ReactNode {
  const id = useId()
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <textarea id={id} dir="auto" {...area} />
    </div>
  )
}

interface SelectProps<T> {
  label: string
  options: readonly T[]
  value: T
  show: (option: T, index: number) => string
  disabled?: boolean
  onChange: (option: T) => void
}

export function Select<T extends number | string>(props: SelectProps<T>): ReactNode {
  const { label, options, show, onChange, ...select } = props
  const id = useId()
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} {...select} onChange={(event) => onChange(options[event.target.selectedIndex]!)}>
        {options.map((option, i) => (
          <option key={option} value={option}>
            {show(option, i)}
          </option>
        ))}
      </select>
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
