import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    setupFiles: ['./vitest.setup.ts'],
    // Nothing here runs in real time, so no core needs to be kept free.
    maxWorkers: '100%',
    testTimeout: 180_000,
    hookTimeout: 60_000,
    // Projects run in the order of their names. The short files of `units` come last, and keep every core busy.
    projects: [
      {
        extends: true,
        test: { name: 'units', include: ['{apps,packages}/*/**/*.test.ts', '{bench,scripts}/**/*.test.ts'] },
      },
      {
        extends: true,
        // These files share their workers, so the client, the server and the WebAssembly are loaded and optimised once.
        test: { name: 'testbed', include: ['testbed/**/*.test.ts'], isolate: false, restoreMocks: true },
      },
    ],
  },
})
