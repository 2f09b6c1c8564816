import { CommandError, parseVector } from '@sotto/cli/testing'
import { loadThresholdCkks } from '@sotto/he-wasm/member/polls'
import { ballotLayout, PUBLIC_KEY_LAYOUT, scalingFor } from '@sotto/he-wasm/polls'
import { checkedBytesTarget } from '../../checked-bytes-target.ts'
import { stateless, type Target } from '../../fuzzer.ts'
import { mutateBytes } from '../../mutate-bytes.ts'
import { RECORD_TARGETS } from './record.ts'

const cipher = await loadThresholdCkks()
const seed = new Uint8Array(32)
const scaling = scalingFor({ slots: 20, bound: 3, ballots: 3, shares: 1 })
const { keyShare, publicKey } = cipher.generateKeyShare(seed)
const ballot = cipher.encrypt({ seed, publicKey }, [1], scaling)

const CSV_FILES = [
  'Name;Pay\nA;1.234,5\nB;"(2,5) €"\n',
  'sep=,\n1.5,2e3,-7%\r\n',
  'Title\n\nPay\n1\n2\n',
].map((text) => new TextEncoder().encode(text))

const beforeSeal = (name: string, sample: Uint8Array, feed: (bytes: Uint8Array) => unknown): Target =>
  checkedBytesTarget(`an average's ${name}, then SEAL`, 500, () => [{ sample, feed }])

const encryptUnder = (key: Uint8Array): unknown => cipher.encrypt({ seed, publicKey: key }, [1], scaling)
const decrypt = (total: Uint8Array): unknown => cipher.decryptionShare(keyShare, total, scaling)

export const POLL_TARGETS: Target[] = [
  ...RECORD_TARGETS,
  beforeSeal('key', publicKey, (key) => PUBLIC_KEY_LAYOUT.read(key) && encryptUnder(key)),
  beforeSeal('total', ballot, (total) => ballotLayout(20).read(total) && decrypt(total)),
  stateless({
    name: 'a file of numbers',
    refusal: CommandError,
    oneIn: 4,
    next: (random) => new TextDecoder().decode(mutateBytes(random.pick(CSV_FILES), random)),
    feed: (text) => parseVector(text, {}).every(Number.isFinite),
  }),
]
