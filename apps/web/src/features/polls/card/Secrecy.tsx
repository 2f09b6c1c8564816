import type { PollView } from '@sotto/client'
import { t } from '@sotto/protocol'
import type { ReactNode } from 'react'

export function Secrecy({ poll: { threshold, trustees } }: { poll: PollView }): ReactNode {
  return (
    <details>
      <summary>{t('How secret is my vote?')}</summary>
      <ul className="stack quiet">
        <li>
          {t(
            'Only the totals are opened. Any {threshold} of the {total} tellers together could read each ballot. Fewer cannot, even with the help of the host and the server.',
            { threshold, total: trustees.length },
          )}
        </li>
        <li>
          {t(
            'Your vote hides only among those who really voted, and a unanimous result shows every vote. Nothing is opened unless three people have voted.',
          )}
        </li>
        <li>{t('The chair’s device learns who has voted, but not how.')}</li>
        <li>
          {t(
            'Compare the poll code with the one that the tellers read aloud. If it is the same, you have the same poll as they do, and their real keys.',
          )}
        </li>
      </ul>
    </details>
  )
}
