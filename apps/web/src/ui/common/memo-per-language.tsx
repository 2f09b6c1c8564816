import { type FunctionComponent, memo, type ReactNode } from 'react'
import { pageLanguage } from '../../i18n/language.ts'
import { useView } from './hooks.ts'

/** React's `memo` for a component that shows words: it is also drawn again when the language changes. */
export function memoPerLanguage<Props extends object>(
  Component: FunctionComponent<Props>,
): FunctionComponent<Props> {
  return memo(function InPageLanguage(props: Props): ReactNode {
    useView(pageLanguage)
    return <Component {...props} />
  })
}
