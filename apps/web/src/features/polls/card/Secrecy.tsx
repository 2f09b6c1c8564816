import type { PollView } from '@sotto/client'
import type { ReactNode } from 'react'

export function Secrecy({ poll: { threshold, trustees } }: { poll: PollView }): ReactNode {
  return (
    <details>
      <summary>How secret is my vote?</summary>
      <ul className="stack quiet">
        <li>
          Only the totals are opened. Any {threshold} of the {trustees.length} tellers together could read
          each ballot. Fewer cannot, even with the help of the host and the server.
        </li>
        <li>
          Your vote hides only among those who really voted, and a unanimous result shows every vote. Nothing
          is opened unless three people have voted.
        </li>
        <li>The chair’s device learns who has voted, but not how.</li>
        <li>
          Compare the poll code with the one that the tellers read aloud. If it is the same, you have the same
          poll as they do, and their real keys.
        </li>
      </ul>
    </details>
  )
}
