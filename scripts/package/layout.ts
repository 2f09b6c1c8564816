// Where each file goes. Workspaces keep their insides and lie side by side, so a relative path in the code still holds.
import { existsSync } from 'node:fs'
import { join, relative } from 'node:path'
import { CARRIED, ROOT } from '../paths.mjs'
import { type Contents, filesIn } from './contents.ts'
import { manifestIn } from './manifest.ts'

/** No code imports the web app, and it has bundled its own libraries. */
export const WEB_APP = join(ROOT, 'apps/web')

/** The place in the package of a file in the checkout. */
export function carriedPath(file: string): string {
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
