// A browser's translator replaces text nodes with elements of its own. React then updates nodes that have
// left the page, and throws when it removes one. Text that is an element's only child is safe, because React
// sets it through the element. So every run of text that has siblings is wrapped in a span.
import { createElement, type ElementType, Fragment, type ReactNode } from 'react'

const isText = (child: ReactNode): child is string | number =>
  typeof child === 'string' || typeof child === 'number'
const isNothing = (child: ReactNode): boolean =>
  child === undefined || child === null || child === '' || typeof child === 'boolean'
const textOf = (children: ReactNode[]): string => children.filter(isText).join('')

export function wrapText(type: ElementType, props: unknown): unknown {
  const { children } = props as { children?: ReactNode }
  // A fragment's children end up beside others.
  const isFragment = type === Fragment
  if (!Array.isArray(children) && !(isFragment && isText(children))) return props
  const list: ReactNode[] = Array.isArray(children) ? children : [children]
  if (!list.some((child) => isText(child) || Array.isArray(child))) return props
  const onlyText = !isFragment && list.every((child) => isText(child) || isNothing(child))
  return { ...(props as object), children: onlyText ? textOf(list) : wrapRuns(list) }
}

/** Children that are not text keep their index, by which React identifies them. */
function wrapRuns(children: ReactNode[]): ReactNode[] {
  let run: ReactNode[] = []
  return children.map((child, i) => {
    if (!isText(child) && !isNothing(child)) return Array.isArray(child) ? wrapRuns(child) : child
    run.push(child)
    const next = children[i + 1]
    if (i + 1 < children.length && (isText(next) || isNothing(next))) return null
    const text = textOf(run)
    run = []
    const className = text.trim() ? undefined : 'blank'
    return text ? createElement('span', { key: `text ${i}`, className }, text) : null
  })
}
