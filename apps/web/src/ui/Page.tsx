import { type ReactNode, useEffect, useRef } from 'react'
import { APP_URL } from '../state/address.ts'

export function Wordmark(): ReactNode {
  return (
    <span className="wordmark">
      <img src={`${APP_URL}icon.svg`} alt="" width="26" height="26" />
      Sotto
    </span>
  )
}

/** Takes the focus when a screen appears, so that keyboards and screen readers start at its top. */
export function Heading({ children, unseen }: { children: ReactNode; unseen?: boolean }): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null)
  useEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus()
  }, [])
  return (
    <h1 ref={heading} tabIndex={-1} className={unseen ? 'unseen' : undefined}>
      {children}
    </h1>
  )
}

/** The frame of every screen outside a meeting. */
export function Page({
  title,
  busy,
  children,
}: {
  title: string
  busy?: boolean
  children?: ReactNode
}): ReactNode {
  return (
    <>
      <header className="top-bar">
        <Wordmark />
      </header>
      <main className="page">
        {busy && <span className="pulse" />}
        <Heading key={title}>{title}</Heading>
        {children}
      </main>
    </>
  )
}
