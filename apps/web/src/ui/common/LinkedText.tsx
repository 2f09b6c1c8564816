import type { ReactNode } from 'react'

/** A link ends at a space, and without the punctuation of the sentence around it. */
const LINK = /(https?:\/\/[^\s<>"]*[^\s<>".,;:!?'’”)\]،؛؟])/u

/** A person's text. A link always shows where it leads, and opens in another tab. */
export function LinkedText({ text }: { text: string }): ReactNode {
  return (
    <p className="written" dir="auto" translate="no">
      {text.split(LINK).map((part, i) =>
        i % 2 === 1 && URL.canParse(part) ? (
          <a key={i} href={part} target="_blank" rel="noopener noreferrer" dir="ltr">
            {part}
          </a>
        ) : (
          <span key={i}>{part}</span>
        ),
      )}
    </p>
  )
}
