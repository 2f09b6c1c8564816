import { t } from '@sotto/protocol'
import { Languages } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Language, LANGUAGES } from '../../i18n/catalogues.ts'
import { pageLanguage } from '../../i18n/language.ts'
import { memoPerLanguage } from './memo-per-language.tsx'

export const LanguageMenu = memoPerLanguage(function LanguageMenu(): ReactNode {
  return (
    <span className="language">
      <Languages />
      <select
        aria-label={t('Language')}
        value={pageLanguage.view}
        translate="no"
        onChange={({ target }) => pageLanguage.choose(target.value as Language)}
      >
        {Object.entries(LANGUAGES).map(([code, { name }]) => (
          <option key={code} value={code} lang={code}>
            {name}
          </option>
        ))}
      </select>
    </span>
  )
})
