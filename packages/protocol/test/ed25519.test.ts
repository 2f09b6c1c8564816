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
