import { Fragment, type ReactNode, useState } from 'react'

/** While the pointer is over this list no row moves: one that goes leaves a gap, and new ones come last. */
export function StableList({ items }: { items: ReadonlyMap<number, ReactNode> }): ReactNode {
  const [pinned, setPinned] = useState<number[]>()
  const order = [...new Set([...(pinned ?? []), ...items.keys()])]
  if (pinned && order.length > pinned.length) setPinned(order)
  return (
    <ul
      onPointerEnter={() => setPinned(order)}
      onPointerMove={() => pinned ?? setPinned(order)}
      onPointerLeave={() => setPinned(undefined)}
    >
      {order.map((key) => (
        <Fragment key={key}>{items.get(key) ?? <li className="gap" aria-hidden />}</Fragment>
      ))}
    </ul>
  )
}
