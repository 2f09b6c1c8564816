// What an earlier release left in two browsers and in a key file.
import { readFileSync } from 'node:fs'
import { expect } from '@playwright/test'
import type { BrowserTab } from './browser-tab.ts'

export const earlier = JSON.parse(
  readFileSync(new URL('../data/written-by-3d4da66.json', import.meta.url), 'utf8'),
)
export const linkOn = ({ url }) => `${url}join${new URL(earlier.link).hash}`

/** Puts what was stored into a tab, and joins the meeting that it is for. */
export async function openWith(stored, tab: BrowserTab, server) {
  await tab.page.goto(`${server.url}healthz`)
  await tab.page.evaluate((areas) => {
    for (const [area, items] of Object.entries(areas)) Object.assign(window[area], items)
  }, stored)
  await tab.page.goto(linkOn(server))
  await expect(tab.page.getByLabel('Your name')).toHaveValue(tab.name)
  await tab.button('Join').click()
}
