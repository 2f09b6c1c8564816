import { z } from 'zod'
import { t } from './language.ts'
import { LIMITS } from './limits.ts'

// Control characters could drive a terminal, and direction overrides could disguise a name.
const UNSAFE = /[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/gu
const VISIBLE = /[^\s\p{Cf}\p{Default_Ignorable_Code_Point}]/u

/** Makes a person's single-line text safe to show. The result is empty if nothing in it is visible. */
export function sanitizeSingleLine(text: string): string {
  const line = text.replace(/\s+/gu, ' ').replace(UNSAFE, '').replace(/ +/g, ' ').trim()
  return VISIBLE.test(line) ? line : ''
}

export function sanitizeMultiline(text: string): string {
  return text
    .split(/\r\n?|\n/)
    .map(sanitizeSingleLine)
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
}

const userText = (limit: number, clean: (text: string) => string): z.ZodType<string> =>
  z.string().max(limit).transform(clean).pipe(z.string().min(1))

export const singleLineText = (limit: number): z.ZodType<string> => userText(limit, sanitizeSingleLine)
export const multilineText = (limit: number): z.ZodType<string> => userText(limit, sanitizeMultiline)

export const DisplayName = singleLineText(LIMITS.nameLength)
export const RoomName = singleLineText(LIMITS.roomNameLength)
export const ChatText = multilineText(LIMITS.chatLength)

/** Characters that count as symbols, and that fonts draw as nothing. */
const BLANK = /[\u2800\u{1d159}\ufffc]/gu

/** Names that differ only in case, width, spaces or invisible characters fold to the same text. */
export const foldName = (name: string): string =>
  name
    .normalize('NFKC')
    .replace(BLANK, '')
    .replace(/[\s\p{Cf}\p{Default_Ignorable_Code_Point}]/gu, '')
    .toLowerCase()

export const showsNothing = (name: string): boolean => /^\p{M}*$/u.test(foldName(name))

export function nameProblem(name: string): string | undefined {
  const clean = sanitizeSingleLine(name)
  if (showsNothing(clean)) return t('Enter a name, so that the others know who you are.')
  if (clean.length > LIMITS.nameLength)
    return t('A name can have at most {most} characters.', { most: LIMITS.nameLength })
  return undefined
}
