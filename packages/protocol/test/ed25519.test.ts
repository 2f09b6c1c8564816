import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import * as node from '../src/session/ed25519/node.ts'
import * as portable from '../src/session/ed25519/portable.ts'

test('a server and a tab make the same keys and signatures, and refuse the same changed ones', async () => {
  const secrets = fc.uint8Array({ minLength: 32, maxLength: 32 })
  await fc.assert(
    fc.property(secrets, fc.uint8Array(), fc.nat(511), (secret, message, bit) => {
      const [a, b] = [new node.Signer(secret), new portable.Signer(secret)]
      const signature = a.sign(message)
      expect([a.publicKey, signature]).toEqual([b.publicKey, b.sign(message)])
      const changed = signature.map((byte, i) => (i === bit >> 3 ? byte ^ (1 << (bit % 8)) : byte))
      for (const { verify } of [node, portable])
        expect([signature, changed].map((one) => verify(one, message, a.publicKey))).toEqual([true, false])
    }),
    { numRuns: 30 },
  )
})

test('a key in constant use still refuses other messages and signers, also after its bytes are overwritten', () => {
  const [ada, ben] = [1, 2].map((fill) => new node.Signer(new Uint8Array(32).fill(fill)))
  const key = ada.publicKey.slice()
  const verdicts = (message) =>
    [ada.sign(message), ada.sign(Uint8Array.of()), ben.sign(message)].map((signature) =>
      portable.verify(signature, message, key),
    )
  for (let i = 0; i < 40; i++) expect(verdicts(Uint8Array.of(i))).toEqual([true, false, false])
  key.set(ben.publicKey)
  expect(verdicts(Uint8Array.of(0))).toEqual([false, false, true])
})
