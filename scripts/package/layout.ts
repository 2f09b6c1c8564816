// Where each file goes in the package. Workspaces keep their own layout and lie side by side in dist/node_modules,
// so relative paths in the code still hold.
import { existsSync } from 'node:fs'
import { join, relative } from 'node:path'
import { CARRIED, DIST, ROOT } from '../paths.mjs'
import { type Contents, filesIn } from './contents.ts'
import { manifestIn } from './manifest.ts'

/** The sources of `exports` in the top package.json. They belong to that package, and are not a workspace. */
export const ENTRIES = join(ROOT, 'packages/sotto/src')
/** Only its build is packed: no code imports the web app, and its libraries are in its bundles. */
export const WEB_APP = join(ROOT, 'apps/web')

/** The place in the package of a file in the checkout. */
export function carriedPath(file: string): string {
  if (file.startsWith(ENTRIES)) return join(DIST, relative(ENTRIES, file))
  const [top = '', folder = '', ...rest] = relative(ROOT, file).split('/')
  const name = top === 'node_modules' ? folder : manifestIn(join(ROOT, top, folder)).name
  return join(CARRIED, name, ...rest)
}

export function isSource(file: string): boolean {
  return file.endsWith('.ts') && !file.endsWith('.d.ts')
}

/** The sources of our workspaces, with any data beside them and what their own builds have made. */
export function ownFiles({ workspaces }: Contents): string[] {
  return [
    ...workspaces.flatMap((workspace) => [join(workspace, 'src'), join(workspace, 'dist')]),
    join(WEB_APP, 'dist'),
  ]
    .filter((directory) => existsSync(directory))
    .flatMap(filesIn)
    .filter((file) => !file.endsWith('.test.ts'))
}
