import { t } from '@sotto/protocol'
import { Check, Copy } from 'lucide-react'
import { type ReactNode, useState } from 'react'

interface Props {
  text: string
  face?: string
  /** Where the clipboard is forbidden, this selects the text for the user to copy. */
  select: () => void
}

export function CopyButton({ text, face = t('Copy'), select }: Props): ReactNode {
  const [copied, setCopied] = useState(false)
  const copy = (): void => void navigator.clipboard.writeText(text).then(() => setCopied(true), select)
  return (
    <button type="button" className="copy" onClick={copy} onBlur={() => setCopied(false)} aria-live="polite">
      {copied ? <Check /> : <Copy />} {copied ? t('Copied') : face}
    </button>
  )
}
