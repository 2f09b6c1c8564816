// A box is one ballot's share for one trustee, sealed under X-Wing. A trustee has a key for each ballot, so it
// can show everyone a bad box by publishing that key, and no other ballot loses anything.
import { concatBytes } from '@noble/curves/utils.js'
import { HPKE_TAG_BYTES, openWith, sealTo } from '../../crypto/hpke.ts'
import { SHARE_BYTES, type Terms } from './scheme.ts'
import { hashInput } from './statements.ts'

const ENCAPSULATION_BYTES = 1120
export const BOX_BYTES = ENCAPSULATION_BYTES + SHARE_BYTES + HPKE_TAG_BYTES

interface Address {
  index: number
  trustee: number
}

const infoOf = ({ stage }: Terms, { index, trustee }: Address): Uint8Array =>
  hashInput('box', stage, index, trustee)

/** With no usable key the box is zeros. Its trustee cannot complain, since no secret key fits such a key. */
export async function sealBox(
  terms: Terms,
  address: Address,
  key: Uint8Array | undefined,
  share: Uint8Array,
): Promise<Uint8Array> {
  const sealed = key && (await sealTo(key, infoOf(terms, address), share))
  return sealed ? concatBytes(sealed.encapsulation, sealed.body) : new Uint8Array(BOX_BYTES)
}

export async function openBox(
  terms: Terms,
  address: Address,
  secretKey: Uint8Array,
  box: Uint8Array,
): Promise<Uint8Array | undefined> {
  if (box.length !== BOX_BYTES) return undefined
  const sealed = {
    encapsulation: box.subarray(0, ENCAPSULATION_BYTES),
    body: box.subarray(ENCAPSULATION_BYTES),
  }
  return openWith(secretKey, infoOf(terms, address), sealed)
}
