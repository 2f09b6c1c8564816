// node-seal's WebAssembly uses `try_table`, which only browsers from 2025 have. This writes a copy with no exception
// handling, which traps wherever SEAL would throw. Sotto never catches an exception of SEAL's.
import { readFileSync, writeFileSync } from 'node:fs'
import binaryen from 'binaryen'

const { Features } = binaryen
/** All of these are older than SIMD in every browser. */
const FEATURES =
  Features.SIMD128 |
  Features.BulkMemory |
  Features.BulkMemoryOpt |
  Features.CallIndirectOverlong |
  Features.MutableGlobals |
  Features.NontrappingFPToInt |
  Features.SignExt |
  Features.Multivalue

const original = readFileSync(new URL('seal_allows.wasm', import.meta.resolve('node-seal/allows')))
const module = binaryen.readBinaryWithFeatures(
  original,
  FEATURES | Features.ExceptionHandling | Features.ReferenceTypes,
)
const exports = Array.from({ length: module.getNumExports() }, (_, i) =>
  binaryen.getExportInfo(module.getExportByIndex(i)),
)
for (const { kind, name } of exports) if (kind === binaryen.ExternalTag) module.removeExport(name)
module.runPasses(['strip-eh', 'dce', 'vacuum', 'reorder-locals', 'remove-unused-module-elements'])
module.setFeatures(FEATURES)
if (!module.validate()) throw new Error('node-seal now needs a WebAssembly feature that older browsers lack')
writeFileSync('dist/seal.wasm', module.emitBinary())
