import { x25519 } from '@noble/curves/ed25519.js'
import { randomBytes } from '@noble/curves/utils.js'
import { Dial, type KeyBundle, MIN_ROUND_MS, Signer } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { type Contact, signKeyBundle } from '../../src/features/lines/contact.ts'
import { DialCipher } from '../../src/features/lines/dial-cipher.ts'
import { CallSignalling } from '../../src/features/lines/call-signalling.ts'
import { MissedCalls } from '../../src/features/lines/missed-calls.ts'

const meeting = new Uint8Array(16)

/** One person's signalling, with their keys and their own clock. */
class DiallingPerson {
  readonly member: number
  readonly name: string
  readonly visitKey = new Signer(randomBytes(32))
  readonly longTermKey = new Signer(randomBytes(32))
  readonly keyBundle: KeyBundle
  readonly signalling: CallSignalling
  /** Each has their own, which a cheating host could alter. */
  roster: Contact[] = []
  late = false
  ms = 0
  steps: Promise<unknown> = Promise.resolve()

  constructor(member: number, name: string) {
    this.member = member
    this.name = name
    this.keyBundle = signKeyBundle(this.visitKey, meeting, name, x25519.keygen().publicKey)
    this.signalling = new CallSignalling({
      meeting,
      name,
      longTermKey: this.longTermKey,
      visitKey: this.visitKey,
      keyBundle: this.keyBundle,
      contactOf: (other) => this.roster[other - 1],
      isPresent: (other) => this.roster[other - 1] !== undefined,
      now: () => this.ms,
      connectsLate: () => void (this.late = true),
      track: (step) => void (this.steps = this.steps.then(() => step)),
    })
  }

  /** Begins their next round. */
  async next(ms = MIN_ROUND_MS) {
    await this.steps
    this.ms += ms
    return this.signalling.nextDial(this.member, this.member)?.dial
  }
}

function people(...names: string[]) {
  const all = names.map((name, i) => new DiallingPerson(i + 1, name))
  for (const person of all) person.roster = [...all]
  return all
}

/** Passes on one person's dials of two rounds, which are a whole offer or reply. */
async function pass(from, to, alter = (dial) => dial) {
  const dials = [await from.next(), await from.next()]
  for (const dial of dials) to.signalling.receive(alter(dial))
  await to.steps
  return dials
}

const flip = (index, at) => (dial) =>
  dial[5] === index ? dial.with(6, dial[6].with(at, dial[6][at] ^ 1)) : dial

test('both ends get one key and each other’s lasting key, whichever dials are lost', async () => {
  for (let lost = 0; lost < 64; lost += 5) {
    const [ada, ben] = people('Ada', 'Ben')
    ada.signalling.dial(ben)
    for (let round = 0; round < 14; round++) {
      const dials = [await ada.next(), await ben.next()]
      if (!((lost >> round) & 1) && dials[0]) ben.signalling.receive(dials[0])
      if (!((lost >> (round - 2)) & 1) && dials[1]) ada.signalling.receive(dials[1])
      if (ben.signalling.ringing.length > 0) ben.signalling.answer(ada.member)
    }
    const [caller, callee] = [ada, ben].map(({ signalling }) => signalling.call.handshake)
    expect(caller.key).toHaveLength(32)
    expect([caller.key, caller.peerKey, callee.peerKey]).toEqual([
      callee.key,
      ben.longTermKey.publicKey,
      ada.longTermKey.publicKey,
    ])
    expect([(await ada.next())[0], (await ben.next())[0]]).toEqual(['talk', 'talk'])
  }
})

test('the largest dial fits', async () => {
  const dials = await DialCipher.create(meeting)
  const most = 2 ** 32 - 1
  const dial = Dial.parse([
    'reply',
    most,
    Dial.def.items[2].maxValue,
    most,
    randomBytes(16),
    2,
    randomBytes(688),
  ])
  expect(await dials.open(await dials.seal({ to: dials.publicKey, dial }))).toEqual([dial])
})

test('no dial makes a client send one, so nobody can sound out who is in a call', async () => {
  const [ada, ben] = people('Ada', 'Ben')
  ada.signalling.dial(ben)
  const [dial] = await pass(ada, ben)
  expect([await ben.next(), ben.signalling.ringing.length]).toEqual([undefined, 1])
  ben.signalling.receive(dial.with(0, 'end').with(1, 3))
  for (let count = 4; count < 10; count++) {
    ben.signalling.receive(dial.with(1, count))
    expect([await ben.next(), ben.signalling.ringing]).toEqual([undefined, []])
  }
})

test('a ring that has lapsed comes back for a newer dial, and not for a replay', async () => {
  const [ada, ben] = people('Ada', 'Ben')
  ada.signalling.dial(ben)
  const dials = await pass(ada, ben)
  for (let round = 0; round < 4; round++) await ben.next()
  for (const dial of dials) ben.signalling.receive(dial)
  expect(ben.signalling.ringing).toEqual([])
  ben.signalling.receive(await ada.next())
  expect(ben.signalling.ringing.map(({ peer }) => peer.name)).toEqual(['Ada'])
})

const missedBy = ({ signalling }) => signalling.missed.view.map(({ name }) => name)

test('a ring that lapses is missed once, and not while it rings again or after an answer', async () => {
  const [ada, ben] = people('Ada', 'Ben')
  ada.signalling.dial(ben)
  await pass(ada, ben)
  for (let lapse = 0; lapse < 2; lapse++) {
    for (let round = 0; round < 4; round++) expect(await ben.next()).toBeUndefined()
    expect(missedBy(ben)).toEqual(['Ada'])
    ben.signalling.receive(await ada.next())
    expect(missedBy(ben)).toEqual([])
  }
  ben.signalling.answer(ada.member)
  ben.signalling.hangUp()
  expect(missedBy(ben)).toEqual([])
})

test('two who call each other miss no call', async () => {
  const [ada, ben] = people('Ada', 'Ben')
  ada.signalling.dial(ben)
  ben.signalling.dial(ada)
  const offer = [await ben.next(), await ben.next()]
  await pass(ada, ben)
  for (const dial of offer) ada.signalling.receive(dial)
  expect([missedBy(ada), missedBy(ben)]).toEqual([[], []])
})

test('someone who calls again and again pushes nobody else off the list of missed calls', () => {
  const missed = new MissedCalls<number>()
  for (let at = 0; at < 200; at++) missed.add(at, { member: at === 0 ? 1 : 2, name: '', at })
  expect([missed.view.length, missed.view[0].member, missed.view.at(-1).at]).toEqual([50, 1, 199])
  missed.clear(2)
  expect(missed.view).toHaveLength(1)
})

test('a ring outlasts each brief absence of the callee', async () => {
  const [ada, ben] = people('Ada', 'Ben')
  ada.signalling.dial(ben)
  for (let round = 1; round <= 15; round++) {
    ada.roster = round % 5 === 0 ? [ada, ben] : [ada]
    await ada.next()
  }
  expect(ada.signalling.call.end).toBeUndefined()
})

test('rounds that take no time end no ring and no call', async () => {
  const [ada, ben, cleo] = people('Ada', 'Ben', 'Cleo')
  for (const caller of [ada, cleo]) {
    caller.signalling.dial(ben)
    await pass(caller, ben)
  }
  ben.signalling.answer(ada.member)
  for (let round = 0; round < 50; round++) await ben.next(1)
  expect([ben.signalling.ringing.length, ben.signalling.call.end]).toEqual([1, undefined])
  await ben.next(10 * MIN_ROUND_MS)
  expect([ben.signalling.ringing.length, ben.signalling.call.end]).toEqual([0, 'lost'])
})

test('a ring in another’s name, a keyBundle under another name, and a key that is none are refused', async () => {
  const [ada, ben, cleo] = people('Ada', 'Ben', 'Cleo')
  ada.signalling.dial(ben)
  await pass(ada, ben, (dial) => dial.with(2, cleo.member))
  expect(ben.signalling.ringing).toEqual([])
  const lowOrder = signKeyBundle(new Signer(new Uint8Array(32)), meeting, 'Ada', new Uint8Array(32))
  for (const keyBundle of [cleo.keyBundle, lowOrder])
    expect(() => ben.signalling.dial({ member: ada.member, name: ada.name, keyBundle })).toThrow(
      'would not be private',
    )
})

test.each([
  ['X-Wing key', 0, 0],
  ['lasting key', 1, 530],
  ['lasting key’s signature', 1, 570],
  ['keyBundle’s signature', 1, 640],
])('an offer whose %s was altered does not ring', async (_, index, at) => {
  const [ada, ben] = people('Ada', 'Ben')
  ada.signalling.dial(ben)
  await pass(ada, ben, flip(index, at))
  expect(ben.signalling.ringing).toEqual([])
})

test('a reply that was altered, or that claims another’s lasting key, gives no key', async () => {
  for (const forged of [false, true]) {
    const [ada, ben, cleo] = people('Ada', 'Ben', 'Cleo')
    ada.signalling.dial(ben)
    await pass(ada, ben)
    if (forged) Object.defineProperty(ben.longTermKey, 'publicKey', { value: cleo.longTermKey.publicKey })
    ben.signalling.answer(ada.member)
    await pass(ben, ada, forged ? undefined : flip(0, 9))
    expect(ada.signalling.call).toMatchObject({
      end: 'unverified',
      handshake: { key: undefined, peerKey: undefined },
    })
  }
})

test('a host in the middle cannot pass an offer on, and can only show keys of its own', async () => {
  const [ada, ben, falseAda, falseBen] = people('Ada', 'Ben', 'Ada', 'Ben')
  ada.signalling.dial(falseBen)
  const offer = await pass(ada, falseBen)
  for (const dial of offer) ben.signalling.receive(dial)
  expect(ben.signalling.ringing).toEqual([])

  falseBen.signalling.answer(ada.member)
  await pass(falseBen, ada)
  falseAda.signalling.dial(ben)
  await pass(falseAda, ben)
  expect(ada.signalling.call.handshake.peerKey).toEqual(falseBen.longTermKey.publicKey)
  expect(ben.signalling.ringing[0].handshake.peerKey).toEqual(falseAda.longTermKey.publicKey)
})

test('a ring from another roster entry with the same key bundle is not taken for a crossed call', async () => {
  for (let attempt = 0; attempt < 8; attempt++) {
    const [ada, ben, other] = people('Ada', 'Ben', 'Bеn')
    ada.roster[1] = {
      member: ben.member,
      name: ben.name,
      keyBundle: signKeyBundle(other.visitKey, meeting, 'Ben', other.keyBundle.hpkeKey),
    }
    ada.signalling.dial(ada.roster[1])
    other.signalling.dial(ada)
    await pass(other, ada)
    expect([ada.signalling.call.peer.member, ada.signalling.ringing.length]).toEqual([ben.member, 1])
  }
})

test.each(['talk', 'reply'])(
  'dials of kind %s that bring no key do not keep a call ringing',
  async (kind) => {
    const [ada, ben] = people('Ada', 'Ben')
    ada.signalling.dial(ben)
    const dial = await ada.next()
    for (let count = 1; count < 50; count++) {
      ada.signalling.receive(dial.with(0, kind).with(1, count))
      await ada.next()
    }
    expect(ada.signalling.call.end).toBe('no-answer')
  },
)

test.each([
  [10_000, false],
  [600_000, true],
])('an answer that the server holds back for %i ms is late: %s', async (ms, late) => {
  const [ada, ben] = people('Ada', 'Ben')
  ada.signalling.dial(ben)
  await pass(ada, ben)
  ben.signalling.answer(ada.member)
  ada.ms += ms
  await pass(ben, ada)
  expect([ada.signalling.call.handshake.key.length, ada.late]).toEqual([32, late])
})
