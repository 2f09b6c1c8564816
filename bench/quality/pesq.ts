// PESQ (ITU-T P.862), from the Python package `pesq`, which wraps the reference code.
import { execFileSync } from 'node:child_process'
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { cacheDirectory } from '../../scripts/paths.mjs'
import { round } from '../support/statistics.ts'

const PACKAGES = ['numpy', 'pesq==0.0.4']
const HOME = join(cacheDirectory(), 'pesq-0.0.4')
const PYTHON = join(HOME, 'bin', 'python')
const INSTALLED = join(HOME, 'installed')

const SCORE = `
import sys, numpy, pesq
rate = int(sys.argv[1])
reference, degraded = numpy.split(numpy.frombuffer(sys.stdin.buffer.read(), numpy.float32), 2)
print(pesq.pesq(rate, reference, degraded, 'nb' if rate == 8000 else 'wb'))
`

export function installPesq(): void {
  if (existsSync(INSTALLED)) return
  console.error('Installing the Python package pesq. It needs python3 with venv, and a C compiler.')
  execFileSync('python3', ['-m', 'venv', HOME], { stdio: ['ignore', 2, 2] })
  execFileSync(PYTHON, ['-m', 'pip', 'install', '--quiet', ...PACKAGES], { stdio: ['ignore', 2, 2] })
  writeFileSync(INSTALLED, '')
}

/** Narrowband at 8 kHz, where a perfect copy scores 4.55, and wideband at 16 kHz, where it scores 4.64. */
export function pesq(reference: Float32Array, degraded: Float32Array, sampleRate: 8000 | 16_000): number {
  const both = new Float32Array(2 * reference.length)
  both.set(reference)
  both.set(degraded.subarray(0, reference.length), reference.length)
  return round(
    Number(execFileSync(PYTHON, ['-c', SCORE, String(sampleRate)], { input: both, encoding: 'utf8' })),
  )
}
