import type { MouseEvent } from 'react'

/**
 * For a button that goes, or is disabled, once it has acted. The focus goes to the section around it, from where Tab
 * leads on. With `next`, it goes to the control that matches in the next row, if there is one.
 */
export function keepingFocus(act: () => void, next?: string): (event: MouseEvent<HTMLButtonElement>) => void {
  return ({ currentTarget: button }) => {
    const section = button.closest<HTMLElement>('[tabindex]:not(button)')
    const following = next
      ? button.closest('li')?.nextElementSibling?.querySelector<HTMLElement>(next)
      : undefined
    act()
    if (!section) return
    // A co-host's order takes a moment, so this watches for the button to go.
    const watcher = new MutationObserver(() => {
      const hasGone = !button.isConnected || button.disabled
      const hasMovedOn = ![button, document.body].includes(document.activeElement as HTMLElement)
      if (hasGone && !hasMovedOn)
        (following?.isConnected ? following : section).focus({ preventScroll: true })
      if (hasGone || hasMovedOn) watcher.disconnect()
    })
    watcher.observe(section, { subtree: true, childList: true, attributeFilter: ['disabled'] })
  }
}
