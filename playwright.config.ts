import { defineConfig } from '@playwright/test'
import { CHROMIUM } from './testbed/processes/chromium.ts'

export default defineConfig({
  testDir: 'e2e',
  // The sound runs in real time, so tests must not compete for the processor.
  workers: 1,
  timeout: 180_000,
  // Several tabs fill two cores, and then a third of a second of clean sound can be long in coming.
  expect: { timeout: 45_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  use: { actionTimeout: 20_000, launchOptions: CHROMIUM },
})
