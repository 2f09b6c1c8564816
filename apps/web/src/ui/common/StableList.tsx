import { Fragment, type ReactNode, useState } from 'react'

interface Props {
  /** Each row is an `<li>`. */
  rows: ReadonlyMap<number, ReactNode>
}

/** While the pointer is over this list no row moves: one that goes leaves a gap, and new ones come last. */
export function StableList({ rows }: Props): ReactNode {
  const [pinned, setPinned] = useState<number[]>()
  const order = [...new Set([...(pinned ?? []), ...rows.keys()])]
  if (pinned && order.length > pinned.length) setPinned(order)
  return (
    <ul
      onPointerEnter={() => setPinned(order)}
      onPointerMove={() => pinned ?? setPinned(order)}
      onPointerLeave={() => setPinned(undefined)}
    >
      {order.map((key) => (
        <Fragment key={key}>{rows.get(key) ?? <li className="gap" aria-hidden />}</Fragment>
      ))}
    </ul>
  )
}
