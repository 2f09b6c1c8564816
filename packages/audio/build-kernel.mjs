// Compiles the kernel into a module that holds its bytes, because an audio worklet cannot fetch a file.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import asc from 'assemblyscript/asc'

const { binary, error } = await asc.compileString(readFileSync('kernel/index.ts', 'utf8'), {
  runtime: 'stub',
  enable: ['simd'],
  optimizeLevel: 3,
  importMemory: true,
})
if (error) throw error
mkdirSync('dist', { recursive: true })
writeFileSync('dist/kernel.ts', `export const KERNEL = new Uint8Array([${binary.join()}])\n`)
