import { type ReactNode, useEffect, useRef } from 'react'
import { LanguageMenu } from './LanguageMenu.tsx'

/** Inline, because fetching an image for a new screen would tell the server of that screen. */
export function Logo(): ReactNode {
  return (
    <svg className="logo" viewBox="0 0 32 32" width="26" height="26" aria-hidden>
      <rect width="32" height="32" rx="9" fill="#1d6b62" />
      <path
        d="M8.5 14v4M13.5 9v14M18.5 12v8M23.5 15v2"
        stroke="#fff"
        strokeWidth="2.6"
        strokeLinecap="round"
      />
    </svg>
  )
}

/** Takes the focus when a screen appears, so that keyboards and screen readers start at its top. */
export function Heading({ children }: { children: ReactNode }): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null)
  useEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus()
  }, [])
  return (
    <h1 ref={heading} tabIndex={-1}>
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
        <span className="wordmark" translate="no">
          <Logo />
          Sotto
        </span>
        <LanguageMenu />
      </header>
      <main className="page">
        {busy && <span className="pulse" />}
        <Heading key={title}>{title}</Heading>
        {children}
      </main>
    </>
  )
}
