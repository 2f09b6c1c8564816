import { Fragment, type ReactNode, useState } from 'react'

/** A list of `<li>` that holds still under the pointer: a removed item leaves a gap, and new ones go last. */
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
