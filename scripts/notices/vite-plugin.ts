// Vite's own `build.license` would miss what is compiled into a `.wasm` file, and accepts any licence.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Plugin, Rolldown } from 'vite'
import { ROOT } from '../paths.mjs'
import { NOTICES_FILE, noticesOf, section, terms } from './notices.ts'

const LIBRARY = /^\0?(.*\/node_modules\/(?:@[^/]+\/)?[^/]+)\//

/** Adds two files to the web app: Sotto's licence, and the notices of each library in the page or a worker. */
export function notices(): Plugin {
  const libraries = new Set<string>()

  function collect(_: unknown, bundle: Rolldown.OutputBundle): void {
    for (const output of Object.values(bundle)) {
      for (const id of output.type === 'chunk' ? output.moduleIds : []) {
        const library = LIBRARY.exec(id)?.[1]
        if (library) libraries.add(library)
      }
    }
  }

  return {
    name: 'notices',
    apply: 'build',
    // Vite bundles workers separately, and before it finishes the page.
    config: () => ({ worker: { plugins: () => [{ name: 'notices-of-workers', generateBundle: collect }] } }),
    generateBundle(options, bundle) {
      collect(options, bundle)
      const source =
        "Sotto's own code is under the MIT licence, in LICENSE.txt. The web app also holds the works below.\n\n" +
        noticesOf(libraries) +
        section(
          'The loaders that Vite and Rolldown add (MIT)',
          `Copyright (c) 2019-present, VoidZero Inc. and Vite contributors\n` +
            `Copyright (c) 2024-present VoidZero Inc. & Contributors\n\n${terms('MIT')}`,
        )
      this.emitFile({ type: 'asset', fileName: NOTICES_FILE, source })
      this.emitFile({ type: 'asset', fileName: 'LICENSE.txt', source: readFileSync(join(ROOT, 'LICENSE')) })
    },
  }
}
