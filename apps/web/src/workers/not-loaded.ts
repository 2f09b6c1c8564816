import { t } from '@sotto/protocol'

/** The words that were last given, so that they are recognised in any language and any sentence. */
let given: string | undefined

/** The cause to report when a worker's file cannot be loaded. */
export function notLoadedCause(): string {
  given = t('part of the app could not be loaded. Reload the page.')
  return given
}

export const hasNotLoadedCause = (message: string): boolean => given !== undefined && message.includes(given)
