// Fills dist/ for `npm pack`. It expects the kernel and the web app to be built already.
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { NOTICES_FILE } from '../notices/notices.ts'
import { packageNotices } from '../notices/package-notices.ts'
import { DIST } from '../paths.mjs'
import { report, reportingFailure, SetupError } from '../report.mjs'
import { compile } from './compile.ts'
import { filesIn, findContents, requirePortable } from './contents.ts'
import { brokenReferences } from './file-references.ts'
import { carriedPath, ENTRIES, isSource, ownFiles } from './layout.ts'
import { manifestIn } from './manifest.ts'

function withFolder(file: string): string {
  mkdirSync(dirname(file), { recursive: true })
  return file
}

function compiledManifest(workspace: string): string {
  const { scripts: _, ...manifest } = manifestIn(workspace)
  return JSON.stringify(manifest, undefined, 2).replaceAll('.ts"', '.js"')
}

await reportingFailure(async () => {
  report('Building the package…')
  const contents = findContents()
  contents.libraries.forEach(requirePortable)
  const own = ownFiles(contents)
  const broken = brokenReferences(own)
  if (broken.length > 0) throw new SetupError(broken.join('\n'))

  rmSync(DIST, { recursive: true, force: true })
  for (const file of [...contents.libraries.flatMap(filesIn), ...own.filter((file) => !isSource(file))])
    copyFileSync(file, withFolder(carriedPath(file)))
  const sources = [...own, ...filesIn(ENTRIES)].filter((file) => file.endsWith('.ts'))
  compile(sources, (file, text) => writeFileSync(withFolder(carriedPath(file)), text))
  for (const workspace of contents.workspaces)
    writeFileSync(carriedPath(join(workspace, 'package.json')), compiledManifest(workspace))
  writeFileSync(join(DIST, NOTICES_FILE), packageNotices(contents))
})
