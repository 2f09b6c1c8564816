import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { brotliCompressSync, constants, gzipSync } from 'node:zlib'
import react from '@vitejs/plugin-react'
import { defineConfig, type Plugin } from 'vite'
import OLDEST from './oldest-browsers.json' with { type: 'json' }
import { notices } from '../../scripts/notices/vite-plugin.ts'

/** The server sends these copies, so that it never spends the mixer's time on compressing. */
const precompress: Plugin = {
  name: 'precompress',
  writeBundle({ dir = '' }) {
    for (const name of readdirSync(join(dir, 'assets'))) {
      const path = join(dir, 'assets', name)
      const content = readFileSync(path)
      writeFileSync(`${path}.gz`, gzipSync(content))
      writeFileSync(
        `${path}.br`,
        brotliCompressSync(content, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }),
      )
    }
  },
}

/** node-seal refers to its own `.wasm`, which would be bundled beside the copy that Sotto loads. */
const withoutSealsOwnWasm = (): Plugin => ({
  name: 'without-seals-own-wasm',
  enforce: 'pre',
  transform: (code, id) =>
    id.includes('/node-seal/')
      ? code.replace('new URL("seal_allows.wasm",import.meta.url)', '({})')
      : undefined,
})

/** Some pages services leave out a file whose name starts with an underscore. */
const chunkFileNames = ({ name }: { name: string }): string => `assets/${name.replace(/^_+/, '')}-[hash].js`

/** WebKit runs a worker's entry a second time if a chunk imports it, so what chunks need must be elsewhere. */
const SHARED_WITH_CHUNKS = {
  name: 'shared',
  tags: ['$initial' as const],
  test: (id: string) => !id.endsWith('.worker.ts'),
}

const server = process.env.SOTTO_SERVER ?? 'http://localhost:3000'

// An inherited value would bundle React's development build, with this machine's paths in it.
if (process.argv.includes('build')) process.env.NODE_ENV = 'production'

export default defineConfig({
  // Relative, so that the files work from any folder of any host.
  base: './',
  // Our JSX runtime keeps the page working under a browser's translator. See ui/jsx/wrap-text.ts.
  plugins: [react({ jsxImportSource: '@sotto/web' }), notices(), precompress],
  worker: {
    format: 'es',
    plugins: () => [withoutSealsOwnWasm()],
    rolldownOptions: { output: { chunkFileNames, codeSplitting: { groups: [SHARED_WITH_CHUNKS] } } },
  },
  build: {
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    // The oldest browsers have all of its syntax. For Chrome 97 by name, private fields would become slow WeakMaps.
    target: 'es2022',
    cssTarget: Object.entries(OLDEST).map((browser) => browser.join('')),
  },
  // Bundled ahead of time, node-seal would look for its `.wasm` in the wrong place.
  optimizeDeps: { exclude: ['node-seal'], entries: ['index.html', 'src/workers/*.worker.ts'] },
  server: { proxy: { '/ws': { target: server, ws: true }, '/capacity': server } },
})
