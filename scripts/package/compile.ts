// Node does not strip types under node_modules. Each source becomes one module, so a process loads no more than it does
// in a checkout, and the import rules hold for the package too.
import { join } from 'node:path'
import ts from 'typescript'
import { ROOT } from '../paths.mjs'
import { SetupError } from '../report.mjs'
import { withCompiledNames } from './file-references.ts'

/** Gives `write` the JavaScript and the declarations of each source, named as if they lay beside it. */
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
    // That is the job of `npm run typecheck`.
    noCheck: true,
  })
  const { diagnostics } = program.emit(undefined, (file, text) => write(file, withCompiledNames(text)))
  if (diagnostics.length > 0)
    throw new SetupError(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)))
}
