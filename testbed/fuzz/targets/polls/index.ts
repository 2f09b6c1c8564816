import { CommandError, parseVector } from '@sotto/cli/testing'
import { loadThresholdCkks } from '@sotto/he-wasm/member/polls'
import { ballotLayout, decryptTotal, isKeyShare, PUBLIC_KEY_LAYOUT, scalingFor } from '@sotto/he-wasm/polls'
import { checkedBytesTarget } from '../../checked-bytes-target.ts'
import { stateless, type Target } from '../../fuzzer.ts'
import { mutateBytes } from '../../mutate-bytes.ts'

const cipher = await loadThresholdCkks()
const seed = new Uint8Array(32)
const scaling = scalingFor({ slots: 20, bound: 3, ballots: 3, shares: 1 })
const { shares, publicKey } = cipher.generateKeyShares(seed, 1)
const ballot = cipher.encrypt({ seed, publicKey }, [1], scaling)

const CSV_FILES = [
  'Name;Pay\nA;1.234,5\nB;"(2,5) €"\n',
  'sep=,\n1.5,2e3,-7%\r\n',
  'Title\n\nPay\n1\n2\n',
].map((text) => new TextEncoder().encode(text))

export const POLL_TARGETS: Target[] = [
  checkedBytesTarget("a poll's key, then SEAL", 500, () => [
    publicKey,
    (bytes) => PUBLIC_KEY_LAYOUT.read(bytes) && cipher.encrypt({ seed, publicKey: bytes }, [1], scaling),
  ]),
  checkedBytesTarget("a poll's share, then SEAL", 500, () => [
    shares[0]!,
    (bytes) => isKeyShare(bytes) && cipher.decryptionShares([bytes], ballot, scaling),
  ]),
  checkedBytesTarget("a poll's total, then SEAL", 500, () => [
    ballot,
    (bytes) =>
      ballotLayout(20).read(bytes) &&
      decryptTotal(bytes, cipher.decryptionShares(shares, bytes, scaling), scaling),
  ]),
  stateless({
    name: 'a file of numbers',
    refusal: CommandError,
    oneIn: 4,
    next: (random) => new TextDecoder().decode(mutateBytes(random.pick(CSV_FILES), random)),
    feed: (text) => parseVector(text, {}).every(Number.isFinite),
  }),
]
