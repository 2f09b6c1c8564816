import { test } from '@playwright/test'
import type { BrowserTab } from './browser-tab.ts'

/** SOTTO_WIDTH plays a whole job at another width. */
export const viewportOf = (usualWidth) => {
  const width = Number(process.env.SOTTO_WIDTH ?? usualWidth)
  return { width, height: width < 900 ? 844 : 800 }
}

/** Checks a screen with axe. With SOTTO_PICTURES, it also saves it in light and dark, for a person to look at. */
export async function lookAt(tab: BrowserTab, name) {
  await tab.expectAccessible()
  for (const colorScheme of process.env.SOTTO_PICTURES ? (['dark', 'light'] as const) : []) {
    await tab.page.emulateMedia({ colorScheme })
    await tab.page.screenshot({ path: test.info().outputPath(`${name}-${colorScheme}.png`) })
  }
}
