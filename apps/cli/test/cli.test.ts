import { spawnSync } from 'node:child_process'
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { decodeWav, encodeWav } from '@sotto/audio/wav'
import { formatInvite } from '@sotto/protocol'
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from 'vitest'
import { workerPath } from '../../../scripts/mediasoup-worker/locate.mjs'
import { amplitudeAt } from '../../../testbed/tones.ts'

let folder
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'sotto-'))))
afterEach(() => rmSync(folder, { recursive: true }))

function sotto(args, input) {
  const main = fileURLToPath(new URL('../src/main.ts', import.meta.url))
  const env = { ...process.env, MEDIASOUP_WORKER_BIN: workerPath() }
  return spawnSync(process.execPath, [main, ...args], {
    cwd: folder,
    env,
    input,
    encoding: 'utf8',
    timeout: 60_000,
  })
}

const wave = (length, peak, step) =>
  Int16Array.from({ length }, (_, i) => Math.round(peak * Math.sin(i * step)))
const write = (name, samples, rate = 16_000) => (
  writeFileSync(join(folder, name), encodeWav(samples, rate)),
  name
)
const read = (name) => decodeWav(readFileSync(join(folder, name)))
const integers = (name) => Array.from(read(name).samples, (sample) => sample * 32_768)

test('--help names every command', () => {
  expect(sotto(['--help'])).toMatchObject({ status: 0, stdout: expect.stringMatching(/serve[^]*bot[^]*mix/) })
})

describe('mix', () => {
  test('gives the exact sum, as long as the longest input', () => {
    const tracks = [wave(5000, 12_000, 0.1), wave(9001, 12_000, 0.37), wave(1, 8000, 2).fill(-32_768)]
    const { status, stdout, stderr } = sotto([
      'mix',
      ...tracks.map((track, i) => write(`${i}.wav`, track)),
      '-o',
      'out.wav',
    ])
    expect(status).toBe(0)
    expect(integers('out.wav')).toEqual(
      Array.from(tracks[1], (_, i) => tracks.reduce((sum, track) => sum + (track[i] ?? 0), 0)),
    )
    expect(stdout).toMatch(/up +2639 bytes a frame[^]*down +4623 bytes a frame[^]*encrypt +[\d.]+ ms/)
    expect(stderr).toContain('100%')
    expect(stderr).not.toContain('scaled')
  })

  test('keeps a copy of an input that is also the output', () => {
    const track = wave(3000, 12_000, 0.1)
    writeFileSync(join(folder, 'a-2.wav'), 'precious')
    const { stderr } = sotto(['mix', write('a.wav', track), 'a.wav', '-o', './a.wav'])
    expect(integers('a.wav')).toEqual(Array.from(track, (sample) => 2 * sample))
    expect([integers('a-3.wav'), readFileSync(join(folder, 'a-2.wav'), 'utf8')]).toEqual([
      [...track],
      'precious',
    ])
    expect(stderr).toContain('What it held is now in ./a-3.wav')
  })

  test('takes a classic suite, at a batch that only those allow', () => {
    const track = wave(3000, 12_000, 0.1)
    const inputs = [write('a.wav', track), 'a.wav']
    const { stdout } = sotto([
      'mix',
      ...inputs,
      '-o',
      'out.wav',
      '--suite',
      'bfv-256-basic',
      '--batch',
      '100',
    ])
    expect(stdout).toMatch(/256 bits, with bfv-256-basic[^]*up +65553 bytes a frame/)
    expect(integers('out.wav')).toEqual(Array.from(track, (sample) => 2 * sample))
  })

  test('scales the whole file with a notice, also when the sum is more than a ciphertext holds', () => {
    const track = wave(2000, 32_767, 0.05)
    const { stderr } = sotto(['mix', ...Array(40).fill(write('loud.wav', track)), '-o', 'out.wav'])
    expect(stderr).toMatch(/does not fit in 16 bits.*scaled by 0.025/)
    expect(integers('out.wav')).toEqual([...track])
  })

  test('brings a piped file of another rate to the meeting’s', () => {
    const piped = encodeWav(wave(44_100, 16_384, (2 * Math.PI * 1000) / 44_100), 44_100)
    expect(
      sotto(['mix', '-', '-o', 'out.wav', '--rate', '8000', '--batch', '10', '--level', '256'], piped).status,
    ).toBe(0)
    const { samples, sampleRate } = read('out.wav')
    expect([samples.length, sampleRate]).toEqual([8000, 8000])
    expect(amplitudeAt(1000, samples, 8000)).toBeCloseTo(0.5, 3)
  })

  test.each([
    [['good.wav', 'notes.txt', '-o', 'out.wav'], /notes.txt: This is not a WAV file/],
    [['good.wav', 'absent.wav', '-o', 'out.wav'], /Cannot read absent.wav: there is no such file/],
    [['good.wav', '-o', 'nowhere/out.wav'], /Cannot write nowhere\/out.wav/],
    [['good.wav', '-o', 'out.wav', '--rate', '44100'], /Choose one of 8000, 16000/],
    [['good.wav', '-o', 'out.wav', '--suite', 'ckks-128-ssm', '--level', '256'], /level of 128 bits/],
  ])('names the cause, and leaves the output as it was: %j', (args, cause) => {
    write('good.wav', wave(100, 100, 1))
    writeFileSync(join(folder, 'notes.txt'), 'Minutes of the last meeting')
    writeFileSync(join(folder, 'out.wav'), 'precious')
    expect(sotto(['mix', ...args])).toMatchObject({ status: 1, stderr: expect.stringMatching(cause) })
    expect(readFileSync(join(folder, 'out.wav'), 'utf8')).toBe('precious')
    expect(readdirSync(folder)).toHaveLength(3)
  })
})

test.each([
  ['TCP', () => createServer().listen(0, 'localhost')],
  ['UDP', () => createSocket('udp4').bind(0, '127.0.0.1')],
])('serve names a busy %s port', async (protocol, listen) => {
  const occupant = listen()
  onTestFinished(() => void occupant.close())
  await once(occupant, 'listening')
  const { port } = occupant.address()
  const { status, stderr } = sotto(['serve', '--port', String(port)])
  expect(status).toBe(1)
  expect(stderr).toContain(`${protocol} port ${port} is already in use`)
})

test('bot names what is wrong with a link, or with its server', async () => {
  const unused = createServer().listen(0, '127.0.0.1')
  await once(unused, 'listening')
  const appUrl = `http://127.0.0.1:${unused.address().port}/`
  await once(unused.close(), 'close')
  const link = formatInvite({ appUrl, meeting: new Uint8Array(16), secret: new Uint8Array(20) })
  expect(sotto(['bot', link.slice(0, -5)])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('incomplete'),
  })
  expect(sotto(['bot', link])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('could not be reached'),
  })
})
