import { type Journal, minutesAsCsv, minutesAsHtml } from '@sotto/client'
import { t } from '@sotto/protocol'
import { Download } from 'lucide-react'
import { type ReactNode, use, useState } from 'react'
import { LANGUAGES } from '../i18n/catalogues.ts'
import { pageLanguage } from '../i18n/language.ts'
import { download } from '../state/files.ts'
import { Switch } from './common/index.ts'
import { Features } from './feature.tsx'

export function MinutesButtons({ journal, meeting }: { journal: Journal; meeting: Uint8Array }): ReactNode {
  const features = use(Features)
  const [roomPins, setRoomPins] = useState(false)

  function save(extension: string, type: string, write: typeof minutesAsCsv): void {
    const { view: language, locale } = pageLanguage
    const polls = features.flatMap((feature) => feature.pollsIn?.(meeting, journal) ?? [])
    const text = write(journal, polls, {
      roomPins,
      locale,
      language,
      direction: LANGUAGES[language].direction,
    })
    download(`minutes-${new Date(journal.from).toLocaleDateString('sv')}.${extension}`, text, type)
  }

  return (
    <div className="field">
      <div className="row">
        <button type="button" onClick={() => save('html', 'text/html', minutesAsHtml)}>
          <Download /> {t('Minutes to print')}
        </button>
        <button type="button" onClick={() => save('csv', 'text/csv', minutesAsCsv)}>
          <Download /> {t('Minutes as CSV')}
        </button>
      </div>
      {journal.events.some((event) => event.type === 'pinned' && event.room) && (
        <Switch on={roomPins} onChange={setRoomPins}>
          {t('Include texts that were pinned for one room')}
        </Switch>
      )}
    </div>
  )
}
