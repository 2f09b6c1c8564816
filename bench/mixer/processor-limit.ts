import { readFileSync } from 'node:fs'
import { compactParametersOf, KernelEvaluator } from '@sotto/he-wasm/testing'
import binaryen from 'binaryen'
import { MixerHarness, timeTicks } from './mixer-harness.ts'
import type { Circuit } from './sizes.ts'

const KERNEL = new URL('../../packages/he-wasm/dist/kernel.wasm', import.meta.url)
const PEOPLE = 100
/** Every SIMD instruction but loads, stores and constants. */
const VECTOR_OPERATION = /^ +(?:v128\.(?!load|store|const)|[if]\d+x\d+\.).*$/gm
const CHAINS = 12

function compile(text: string): WebAssembly.Module {
  const module = binaryen.parseText(text)
  module.setFeatures(binaryen.Features.SIMD128 | binaryen.Features.RelaxedSIMD | binaryen.Features.BulkMemory)
  return new WebAssembly.Module(module.emitBinary().slice())
}

/** How many people one core could mix if each of the kernel's vector operations took as little time as an addition. */
export async function peopleAtLimit(circuit: Circuit): Promise<number> {
  const operationsInTick = peakOperationsPerMs() * circuit.settings.batchMs
  return Math.round(operationsInTick / (await operationsForEachPerson(circuit)))
}

/** Runs a copy of the kernel that counts. */
async function operationsForEachPerson(circuit: Circuit): Promise<number> {
  const counting = binaryen
    .readBinary(readFileSync(KERNEL))
    .emitStackIR()
    .replace(VECTOR_OPERATION, '$& global.get $count f64.const 1 f64.add global.set $count')
    .replace(/\)\s*$/, '(global $count (mut f64) (f64.const 0)) (export "count" (global $count)))')
  const evaluator = new KernelEvaluator(compile(counting), compactParametersOf(circuit.settings))
  const { count } = evaluator.kernelExports as { count: WebAssembly.Global }
  const harness = new MixerHarness({ ...circuit, people: PEOPLE }, evaluator)
  count.value = 0
  const ticks = 1 + (await timeTicks(harness, 1)).length
  harness.close()
  return count.value / ticks / PEOPLE
}

/** The best of many short runs of additions that do not wait for each other. */
function peakOperationsPerMs(): number {
  const each = (line: (i: number) => string): string =>
    Array.from({ length: CHAINS }, (_, i) => line(i)).join('\n')
  const additions = each((i) => `(local.set $v${i} (i32x4.add (local.get $v${i}) (local.get $step)))`)
  const { exports } = new WebAssembly.Instance(
    compile(`(module (memory 1) (func (export "spin") (param $turns i32)
      (local $step v128) ${each((i) => `(local $v${i} v128)`)}
      (local.set $step (v128.load (i32.const 0)))
      ${each((i) => `(local.set $v${i} (v128.load (i32.const ${16 * (i + 1)})))`)}
      (loop $turn ${additions.repeat(8)}
        (br_if $turn (local.tee $turns (i32.sub (local.get $turns) (i32.const 1)))))
      ${each((i) => `(v128.store (i32.const ${16 * i}) (local.get $v${i}))`)}))`),
  )
  const [spin, turns] = [exports.spin as (turns: number) => void, 50_000]
  const times = Array.from({ length: 2000 }, () => {
    const start = performance.now()
    spin(turns)
    return performance.now() - start
  })
  return (8 * CHAINS * turns) / Math.min(...times)
}
