// Finds what goes into the package by following the package.json files, so a new dependency needs no entry here.
import { existsSync, readdirSync, realpathSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { ROOT } from '../paths.mjs'
import { SetupError } from '../report.mjs'
import { type Manifest, manifestIn } from './manifest.ts'

/** Folders in the checkout. */
export interface Contents {
  /** Ours, to be compiled. */
  workspaces: string[]
  /** Copied whole, in the versions that the tests ran with. */
  libraries: string[]
  /** Native code, which npm has to choose for the user's machine: the `dependencies` of the top package.json. */
  leftToNpm: string[]
}

const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall']

/** Everything that the `sotto` command depends on, at any depth. */
export function findContents(root = ROOT): Contents {
  const contents: Contents = { workspaces: [], libraries: [], leftToNpm: [] }
  const { dependencies: pinned = {} } = manifestIn(root)
  // A Set's loop also visits what is added on the way.
  const found = new Set([join(root, 'apps/cli')])
  for (const directory of found) {
    const manifest = manifestIn(directory)
    if (manifest.name in pinned) {
      if (pinned[manifest.name] !== manifest.version)
        throw new SetupError(`Pin ${manifest.name} at ${manifest.version} in the top package.json too.`)
      contents.leftToNpm.push(directory)
      continue
    }
    if (relative(root, directory).includes('node_modules/')) contents.libraries.push(directory)
    else contents.workspaces.push(directory)
    for (const dependency of dependenciesOf(directory, manifest)) found.add(dependency)
  }
  return contents
}

function dependenciesOf(directory: string, manifest: Manifest): string[] {
  const { dependencies = {}, optionalDependencies, peerDependencies } = manifest
  return Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies }).flatMap((name) => {
    const dependency = findPackage(name, directory)
    if (!dependency && name in dependencies)
      throw new SetupError(`${manifest.name} needs ${name}, which is not installed. Run \`npm install\`.`)
    return dependency ? [dependency] : []
  })
}

/** Searches as Node does. `import.meta.resolve` cannot find a package that does not export its package.json. */
export function findPackage(name: string, from: string): string | undefined {
  const candidate = join(from, 'node_modules', name)
  if (existsSync(join(candidate, 'package.json'))) return realpathSync(candidate)
  return dirname(from) === from ? undefined : findPackage(name, dirname(from))
}

/** A folder's files, without its node_modules, whose libraries `findContents` lists separately. */
export function filesIn(directory: string): string[] {
  return readdirSync(directory, { withFileTypes: true })
    .flatMap((entry) => {
      const path = join(directory, entry.name)
      // npm would obey a library's .gitignore or .npmignore, and leave files out of our package.
      if (entry.name === 'node_modules' || entry.name.startsWith('.')) return []
      return entry.isDirectory() ? filesIn(path) : [path]
    })
    .sort()
}

/** Throws unless a plain copy of the library works on every machine. */
export function requirePortable(library: string): void {
  const { name, os, cpu, scripts = {} } = manifestIn(library)
  // scripts/mediasoup-worker does the job of mediasoup's script.
  const needsScript = name !== 'mediasoup' && INSTALL_SCRIPTS.some((script) => script in scripts)
  if (os || cpu || needsScript || filesIn(library).some((file) => file.endsWith('.node'))) {
    throw new SetupError(
      `${name} has native code or an install script, so the package cannot carry a copy. Add it, or the library ` +
        'that needs it, to "dependencies" in the top package.json.',
    )
  }
}
