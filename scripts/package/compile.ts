// Node does not strip types under node_modules, so the package needs JavaScript. Nothing is bundled: a process then
// loads the same modules as in a checkout, and the server still loads no code that holds a key.
import { join } from 'node:path'
import ts from 'typescript'
import { ROOT } from '../paths.mjs'
import { SetupError } from '../report.mjs'
import { withCompiledNames } from './file-references.ts'

/** Calls `write` with each source's .js and .d.ts file. Their paths are in the source's own folder. */
export function compile(sources: string[], write: (file: string, text: string) => void): void {
  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.json'), (file) => ts.sys.readFile(file))
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, ROOT)
  const program = ts.createProgram(sources, {
    ...options,
    allowJs: false,
    checkJs: false,
    noEmit: false,
    declaration: true,
    rewriteRelativeImportExtensions: true,
    // `npm run typecheck` checks the types.
    noCheck: true,
  })
  const { diagnostics } = program.emit(undefined, (file, text) => write(file, withCompiledNames(text)))
  if (diagnostics.length > 0)
    throw new SetupError(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)))
}
