import { x25519 } from '@noble/curves/ed25519.js'
import { Signer } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { signCard } from '../src/session/lines/contact.ts'
import { Dialler } from '../src/session/lines/dialler.ts'

const meeting = new Uint8Array(16)

function people(...names) {
  const all = names.map((name, i) => {
    const signer = new Signer(new Uint8Array(32).fill(i + 1))
    const card = signCard(signer, meeting, name, x25519.keygen().publicKey)
    const dialler = new Dialler({
      meeting,
      signer,
      card,
      contactOf: (member) => all[member - 1],
      now: () => 0,
    })
    return { member: i + 1, name, card, dialler, next: () => dialler.nextHello(i + 1, i + 1) }
  })
  return all
}

test('no hello makes a client send one, so nobody can sound out who is in a call', () => {
  const [ada, ben] = people('Ada', 'Ben')
  ada.dialler.dial(ben)
  const { hello } = ada.next()
  ben.dialler.hear(hello)
  ben.dialler.hear(hello.with(0, 'end').with(1, 2))
  for (let count = 3; count < 10; count++) {
    ben.dialler.hear(hello.with(1, count))
    expect([ben.next(), ben.dialler.ringing]).toEqual([undefined, []])
  }
})

test('a ring that has lapsed comes back for a newer hello, and not for a replay', () => {
  const [ada, ben] = people('Ada', 'Ben')
  ada.dialler.dial(ben)
  const { hello } = ada.next()
  ben.dialler.hear(hello)
  for (let round = 0; round < 4; round++) ben.next()
  ben.dialler.hear(hello)
  expect(ben.dialler.ringing).toEqual([])
  ben.dialler.hear(ada.next().hello)
  expect(ben.dialler.ringing.map(({ peer }) => peer.name)).toEqual(['Ada'])
})

test('a ring in another’s name, a card under another name, and a key that is none are refused', () => {
  const [ada, ben, cleo] = people('Ada', 'Ben', 'Cleo')
  ada.dialler.dial(ben)
  ben.dialler.hear(ada.next().hello.with(2, cleo.member))
  expect(ben.dialler.ringing).toEqual([])
  const lowOrder = signCard(new Signer(new Uint8Array(32)), meeting, 'Ada', new Uint8Array(32))
  for (const card of [cleo.card, lowOrder])
    expect(() => ben.dialler.dial({ ...ada, card })).toThrow('would not be private')
})
