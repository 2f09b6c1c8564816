import * as protocol from '@sotto/protocol'
import type { Random } from '../random.ts'
import { type Content, decode, type DecodedPacket, encode } from '../simulation/packets.ts'
import { overwriteBytes } from './mutate-bytes.ts'

type FieldPath = readonly (string | number)[]
type Fields = Record<string | number, unknown>

const MOST_U32 = 2 ** 32 - 1
const VALUES_KEPT = 12
const TRIES = 6

const NUMBER_CHANGES: readonly ((original: number) => number)[] = [
  () => 0,
  () => 1,
  () => MOST_U32,
  (original) => original - 1,
  (original) => original + 1,
  (original) => original - 50,
  (original) => original + 50,
  (original) => original + 100_000,
  (original) => Math.floor(original / 2),
]

/** The values of every enum that the protocol exports, such as the reasons for a close. */
const ENUMS = Object.values<unknown>(protocol).flatMap((exported) => {
  const { options } = (exported ?? {}) as { options?: unknown[] }
  return Array.isArray(options) && typeof options[0] === 'string' ? [options] : []
})

/** The fields of each type of message, including optional ones that an honest sender leaves out. */
const FIELD_NAMES = new Map<string, string[]>(
  Object.entries({ up: protocol.ClientMessage, down: protocol.ServerMessage }).flatMap(
    ([direction, { options }]) =>
      options.map(({ shape }) => [`${direction} ${shape.type.value}`, Object.keys(shape)] as const),
  ),
)

const isBranch = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !(value instanceof Uint8Array)

/** An array counts as a field too, since items can be dropped from it. */
function pathsIn(value: unknown, path: FieldPath = []): FieldPath[] {
  if (!isBranch(value)) return [path]
  if (Array.isArray(value)) return [path, ...value.flatMap((item, i) => pathsIn(item, [...path, i]))]
  return Object.keys(value).flatMap((name) => pathsIn(value[name], [...path, name]))
}

function replaced(
  value: unknown,
  [name, ...rest]: FieldPath,
  change: (original: unknown) => unknown,
): unknown {
  if (name === undefined) return change(value)
  const inner = replaced((value as Fields)[name], rest, change)
  return Array.isArray(value) ? value.with(name as number, inner) : { ...(value as Fields), [name]: inner }
}

/** Which field is changed, and how. The same choice makes the same change in each message of a kind. */
export interface Choice {
  field: number
  change: number
}

/** Changes one field of any message or frame so that it still decodes. It works from the schemas alone. */
export class FieldRewriter {
  readonly #random: Random
  /** Recent values by field name. They make a change plausible, such as a seat that exists. */
  readonly #seen = new Map<string | number, unknown[]>()

  constructor(random: Random) {
    this.#random = random
  }

  choose(): Choice {
    return { field: this.#random.below(2 ** 16), change: this.#random.below(2 ** 16) }
  }

  learn(content: Content): void {
    for (const [name, value] of Object.entries(content)) {
      if (typeof value !== 'number' && !(value instanceof Uint8Array)) continue
      const seen = this.#seen.get(name) ?? []
      if (!seen.includes(value)) this.#seen.set(name, [value, ...seen].slice(0, VALUES_KEPT))
    }
  }

  /** Replaces each number in a message by one that this meeting has used for that field. */
  plausible<Message extends Content>(content: Message): Message {
    const fields = Object.entries(content).map(([name, value]: [string, unknown]) => [
      name,
      typeof value === 'number' ? this.#random.pick(this.#seen.get(name) ?? [value]) : value,
    ])
    return Object.fromEntries(fields) as Message
  }

  /** Returns `undefined` if the message has no field, or if none of the attempted changes still decodes. */
  rewrite(
    packet: DecodedPacket,
    choice: Choice = this.choose(),
  ): { packet: DecodedPacket; field: string } | undefined {
    const { kind, direction, content } = packet
    const absent = (FIELD_NAMES.get(kind) ?? []).filter((name) => !(name in content)).map((name) => [name])
    const paths = [...pathsIn(content), ...absent].filter(([name]) => name !== 'type')
    for (let tried = 0; tried < TRIES && paths.length > 0; tried++) {
      const path = paths[(choice.field + (tried >> 1)) % paths.length]!
      const changed = replaced(content, path, (original) =>
        this.#change(original, path.at(-1)!, choice.change + tried),
      )
      const result = decode(encode(direction, changed as Content))
      if (!result || Buffer.compare(result.bytes, packet.bytes) === 0) continue
      return { packet: result, field: [kind, ...path.filter((name) => typeof name === 'string')].join('.') }
    }
    return undefined
  }

  #change(original: unknown, name: string | number, change: number): unknown {
    const among = <T>(choices: readonly T[]): T => choices[change % choices.length]!
    const earlier = (): unknown => this.#random.pick(this.#seen.get(name) ?? [original])
    if (original === undefined) return among([true, 0, 1, earlier()])
    if (typeof original === 'boolean') return !original
    if (typeof original === 'number') return among([...NUMBER_CHANGES, earlier, earlier])(original)
    if (typeof original === 'string')
      return among([original, ...ENUMS.filter((words) => words.includes(original)).flat()])
    if (original instanceof Uint8Array) return change % 2 ? earlier() : overwriteBytes(original, this.#random)
    return Array.isArray(original)
      ? among([[], original.slice(1), original.slice(0, -1), original.toReversed()])
      : undefined
  }
}
