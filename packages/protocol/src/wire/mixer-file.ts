// mixer.json tells the web app where its mixer is. The app's web server provides it, so the mixer has no say.
import { z } from 'zod'
import { orUndefined } from './encoding.ts'
import { t } from './language.ts'
import { UserError } from './user-error.ts'

export const MIXER_FILE = 'mixer.json'
const VERSION = 1

/** What a content security policy can name: no IPv6 literal, and no character that is special in HTML. */
const HOST_NAME = /^[a-z0-9-]+(\.[a-z0-9-]+)*$/
const MAX_URL_LENGTH = 1000

const MixerFile = z.object({ version: z.literal(VERSION), url: z.string().optional() })
const NewerFile = z.object({ version: z.number().gt(VERSION) })

/** Returns the address with a final slash. Errors never quote the text, which could be an invite link. */
export function parseBaseUrl(text: string): URL {
  if (text.length > MAX_URL_LENGTH)
    throw new UserError('limit', t('It is longer than {most} characters.', { most: String(MAX_URL_LENGTH) }))
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text))
    throw new UserError('invalid', t('It is not a URL that starts with https:// or http://.'))
  const url = new URL(text)
  if (url.username || url.password)
    throw new UserError('invalid', t('It must not hold a user name or a password.'))
  if (/[?#]/.test(text)) throw new UserError('invalid', t('It must not have a ? or a # in it.'))
  return new URL(url.origin + url.pathname.replace(/\/?$/, '/'))
}

export function parseMixerUrl(text: string): URL {
  const url = parseBaseUrl(text)
  if (HOST_NAME.test(url.hostname)) return url
  throw new UserError(
    'invalid',
    t(
      'Its host must be an IPv4 address, or a name of letters, digits, hyphens and dots. A content security policy can name no other.',
    ),
  )
}

/** A file with no `url` means that the mixer has the app's own address. */
export function formatMixerFile(mixer: URL | undefined): string {
  return `${JSON.stringify({ version: VERSION, url: mixer?.href }, undefined, 2)}\n`
}

/** Throws a UserError that says what is wrong with the file. */
export function parseMixerFile(text: string): URL | undefined {
  const json = orUndefined((): unknown => JSON.parse(text))
  if (NewerFile.safeParse(json).success)
    throw new UserError('invalid', t('It was made by a newer version of Sotto.'))
  const file = MixerFile.safeParse(json).data
  if (!file) throw new UserError('invalid', t('It is damaged.'))
  try {
    return file.url === undefined ? undefined : parseMixerUrl(file.url)
  } catch (cause) {
    throw new UserError(
      'invalid',
      t('The address in it is wrong. {problem}', { problem: (cause as Error).message }),
      { cause },
    )
  }
}
