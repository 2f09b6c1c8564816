// `npm run test:package`. These tests install from the registry and take minutes, so `npm test` leaves them out.
import { defineConfig } from '@playwright/test'
import config from '../../playwright.config.ts'

export default defineConfig({ ...config, testDir: '.', testMatch: '*.check.ts', timeout: 900_000 })
