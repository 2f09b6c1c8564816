import type { Person } from '@sotto/client'
import { Bot } from 'lucide-react'
import { memo, type ReactNode } from 'react'

const TINTS = 6

export const Avatar = memo(function Avatar({
  member,
  name,
  bot,
}: Pick<Person, 'member' | 'name' | 'bot'>): ReactNode {
  return (
    <span className={`avatar tint-${member % TINTS}`} aria-hidden translate="no">
      {bot ? <Bot /> : /\p{L}|\p{N}/u.exec(name)?.[0].toUpperCase()}
    </span>
  )
})
