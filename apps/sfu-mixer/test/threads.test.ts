import { suiteOf } from '@sotto/he-wasm'
import { loadCryptosystems } from '@sotto/he-wasm/member'
import { loadEvaluators } from '@sotto/he-wasm/mixer'
import { DEFAULT_SETTINGS } from '@sotto/protocol'
import { expect, onTestFinished, test, vi } from 'vitest'
import { mixingPool, ThreadedMixEngine } from '../src/adapters/mixing/threaded-mix-engine.ts'
import { engineOf } from '../src/core/mixing/mix-engine.ts'

const suite = suiteOf(DEFAULT_SETTINGS)
const cryptosystem = (await loadCryptosystems())(DEFAULT_SETTINGS)
const cipher = cryptosystem.open(cryptosystem.createSecret())
const bitsOf = (kind) => [false, true].map((bit) => cipher.createMask(kind, bit))
const bits = { live: bitsOf('live'), rooms: bitsOf('rooms'), all: bitsOf('all') }
const wireKeys = cipher.createKeys()
const SEATS = [1, 2, 3, 4, 5, 6, 7]
const frames = SEATS.map((seat) => cipher.encrypt(new Int16Array(656).fill(2 ** seat), 0, false))

/** Seats are dealt to the threads in turn. */
async function threaded(threads) {
  const events = { skipped: vi.fn(), failed: vi.fn(), threadFailed: vi.fn() }
  const pool = mixingPool(threads, events.threadFailed)
  onTestFinished(() => pool.close())
  await pool.start(threads)
  const choose = pool.choose.bind(pool)
  const spy = vi.spyOn(pool, 'choose').mockImplementation(() => choose())
  return { pool, spy, events, engine: new ThreadedMixEngine(pool, DEFAULT_SETTINGS, events) }
}

/** Four ticks without waiting, between which masks are replaced and seats come and go. Gives what is heard in the end. */
function play(engine) {
  const heard = []
  const keys = engine.loadKeys(wireKeys)
  const load = (kind, bit, seat) => engine.loadMask(kind, bits[kind][Number(bit)], seat)
  const masksFor = (seat, tick) => ({
    keys,
    live: load('live', seat !== tick, seat),
    in: tick === 1 ? undefined : [0, 1, 2].map((room) => load('rooms', room === (seat + tick) % 3, seat)),
    all: seat === 5 ? load('all', true, seat) : undefined,
  })
  for (let tick = 0; tick < 4; tick++) {
    const present = SEATS.slice(tick === 3 ? 1 : 0, tick === 0 ? 2 : 7).map((seat) => ({
      seat,
      masks: masksFor(seat, tick),
    }))
    for (const { seat, masks } of present) if (seat !== 6 - tick) engine.add(seat, frames[seat - 1], masks)
    const hearing = present.map((one) => ({ ...one, ...Promise.withResolvers() }))
    engine.finish({
      roomSlots: tick === 1 ? 1 : 3,
      listeners: hearing.map(({ seat, masks, resolve }) => ({
        seat,
        masks,
        deliver: (body) => resolve(cipher.decrypt(body)?.samples[0]),
      })),
    })
    heard.push(Promise.all(hearing.map(({ promise }) => promise)))
    for (const { masks } of present)
      for (const mask of Object.values(masks).flat()) if (mask && mask !== keys) engine.free(mask)
    if (tick === 2) engine.remove(1)
  }
  return Promise.all(heard)
}

test.each([1, 3])('a meeting on %i threads sounds as it does on the calling one', async (threads) => {
  const { engine, spy } = await threaded(threads)
  const expected = await play(engineOf((await loadEvaluators())(DEFAULT_SETTINGS), suite))
  expect(expected[2]).toEqual([162, 32, 104, 162, 32, 104, 162])
  expect(await play(engine)).toEqual(expected)
  expect(new Set(spy.mock.results.map(({ value }) => value)).size).toBe(threads)
})

test('threads that fall behind leave ticks out, and then mix exactly again', async () => {
  const { engine, events } = await threaded(2)
  const heard = []
  function tick() {
    for (const seat of [1, 2, 3]) engine.add(seat, frames[seat - 1], {})
    engine.finish({
      roomSlots: 1,
      listeners: [{ seat: 1, masks: {}, deliver: (body) => heard.push(cipher.decrypt(body)?.samples[0]) }],
    })
  }
  for (let i = 0; i < 50; i++) tick()
  expect(events.skipped).toHaveBeenCalledTimes(45)
  await expect.poll(() => heard.length, { timeout: 10_000 }).toBe(5)
  await expect.poll(() => (tick(), heard.length), { timeout: 10_000 }).toBeGreaterThan(5)
  expect(new Set(heard)).toEqual(new Set([14]))
})

test('when a thread fails, its meetings are told, and the next meeting gets a new thread', async () => {
  const { engine, pool, events } = await threaded(1)
  const mask = engine.loadMask('live', bits.live[0], 1)
  mask.free()
  mask.free()
  await expect.poll(() => events.failed.mock.calls.length, { timeout: 10_000 }).toBe(1)
  expect(events.threadFailed).toHaveBeenCalledOnce()
  engine.close()
  expect((await play(new ThreadedMixEngine(pool, DEFAULT_SETTINGS, events)))[0]).toEqual([2, 4])
})
