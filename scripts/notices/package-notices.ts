import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Contents, findPackage } from '../package/contents.ts'
import { WEB_APP } from '../package/layout.ts'
import { manifestIn } from '../package/manifest.ts'
import { ROOT } from '../paths.mjs'
import { NOTICES_FILE, noticesOf, section } from './notices.ts'

export function packageNotices({ libraries, leftToNpm }: Contents): string {
  // The kernel holds parts of AssemblyScript's runtime and standard library.
  const assemblyScript = findPackage('assemblyscript', join(ROOT, 'packages/he-wasm'))!
  const apart = leftToNpm
    .map(manifestIn)
    .map(({ name, version, license }) => `- ${name} ${version} (${license})`)
  return [
    "Sotto's own code is under the MIT licence, in LICENSE. This package also holds the works below.\n\n",
    section(
      'Not in this package',
      `npm installs these beside it, unchanged, each with its own licence file:\n\n${apart.join('\n')}\n\n` +
        "Node and mediasoup's worker are fetched or built on the machine that runs them.",
    ),
    noticesOf([...libraries, assemblyScript]),
    section('The web app', readFileSync(join(WEB_APP, 'dist', NOTICES_FILE), 'utf8')),
  ].join('')
}
