import { type ReactNode, useEffect, useRef } from 'react'

export function Wordmark(): ReactNode {
  return (
    <span className="wordmark" translate="no">
      {/* Inline, because fetching an image for a new screen would tell the server of that screen. */}
      <svg viewBox="0 0 32 32" width="26" height="26" aria-hidden>
        <rect width="32" height="32" rx="9" fill="#1d6b62" />
        <path
          d="M8.5 14v4M13.5 9v14M18.5 12v8M23.5 15v2"
          stroke="#fff"
          strokeWidth="2.6"
          strokeLinecap="round"
        />
      </svg>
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

interface PageProps {
  title: string
  busy?: boolean
  children?: ReactNode
}

export function Page({ title, busy, children }: PageProps): ReactNode {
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
