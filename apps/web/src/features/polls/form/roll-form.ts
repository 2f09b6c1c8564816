// Who votes and who tells, as the form holds it. What the host has not touched follows the meeting's roll, or else the last poll.
import {
  type Attendance,
  majorityOf,
  type Person,
  type PollPlan,
  type PollView,
  USUAL_TRUSTEES,
} from '@sotto/client'
import { POLL_LIMITS, t, UserError } from '@sotto/protocol'
import { readNumber, writeNumber } from '../../../ui/common/numbers.ts'
import { isForScripts } from '../poll-facts.ts'

export interface Role {
  member: number
  name: string
  bot: boolean
  votes: boolean
  teller: boolean
  /** The text of the field, which may not be a number yet. */
  weight: string
}

export interface ProxyRow {
  /** Identifies the row while its name is typed. */
  id: number
  name: string
  holder: number | undefined
  weight: string
}

/** What the host has changed. */
export interface RollEdits {
  roles?: ReadonlyMap<number, Partial<Role>>
  weighted?: boolean
  proxies?: ProxyRow[]
  threshold?: number
}

export interface RollForm {
  roles: Role[]
  weighted: boolean
  proxies: ProxyRow[]
  threshold: number
  /** Those who were on the last roll, and are not in the meeting now. */
  gone: { name: string }[]
}

/** Those of the last secret ballot, so long as enough of them are here. Otherwise others fill up the number. */
function proposeTellers(people: readonly Person[], last: PollView | undefined): Person[] {
  const { least } = POLL_LIMITS.trustees
  const kept = people.filter((person) => last?.trustees.some(({ member }) => member === person.member))
  if (kept.length >= least) return kept
  const humans = people.filter(({ bot }) => !bot)
  const others = humans.filter(({ me }) => !me)
  return [...new Set([...kept, ...(others.length >= least ? others : humans)])].slice(0, USUAL_TRUSTEES)
}

function ballotsBy({
  entries,
}: Attendance): Pick<PollView['roll'][number], 'name' | 'member' | 'weight' | 'heldBy'>[] {
  return entries.flatMap(({ name, member, weight, present, proxy }) =>
    member === undefined ? [] : { name, member, weight, heldBy: present === 'proxy' ? proxy : undefined },
  )
}

export function rollFormOf(
  people: readonly Person[],
  polls: readonly PollView[],
  edits: RollEdits,
  attendance?: Attendance,
): RollForm {
  const last = polls.findLast((poll) => !isForScripts(poll))
  const lastSecret = polls.findLast((poll) => !isForScripts(poll) && !poll.showOfHands)
  const usual = attendance ? ballotsBy(attendance) : last?.roll
  const lastVoters = new Map(usual?.filter(({ heldBy }) => !heldBy).map((entry) => [entry.member, entry]))
  const proposed = proposeTellers(people, lastSecret)
  const roles = people.map((person): Role => ({
    member: person.member,
    name: person.name,
    bot: person.bot,
    votes: usual ? lastVoters.has(person.member) : !person.bot,
    teller: proposed.includes(person),
    weight: writeNumber(lastVoters.get(person.member)?.weight ?? 1),
    ...edits.roles?.get(person.member),
  }))
  const lastProxies = (usual ?? []).flatMap(({ name, member, weight, heldBy }, id) =>
    heldBy ? { id, name, holder: member, weight: writeNumber(weight) } : [],
  )
  const tellers = roles.filter(({ teller }) => teller).length
  const wanted = edits.threshold ?? (lastSecret?.trustees.length === tellers ? lastSecret.threshold : 0)
  const present = new Set(people.map(({ member }) => member))
  return {
    roles,
    weighted: edits.weighted ?? usual?.some(({ weight }) => weight !== 1) ?? false,
    proxies: (edits.proxies ?? lastProxies).map((row) =>
      present.has(row.holder!) ? row : { ...row, holder: undefined },
    ),
    threshold: Math.max(majorityOf(tellers), Math.min(wanted, tellers)),
    gone: [...lastVoters.values()].filter(({ member }) => !present.has(member)),
  }
}

/** Every ballot's name and weight, the proxies last. Throws a UserError if a weight is no number. */
export function ballotsOf({ roles, proxies, weighted }: RollForm): { name: string; weight: number }[] {
  return [...roles.filter(({ votes }) => votes), ...proxies].map(({ name, weight }) => ({
    name,
    weight: weighted
      ? readNumber(name ? t('The weight of {name}', { name }) : t('The weight of a proxy'), weight)
      : 1,
  }))
}

/** Throws a UserError that names the field. */
export function planOf(form: RollForm): Omit<PollPlan, 'question'> {
  const voters = form.roles.filter(({ votes }) => votes).map(({ member }) => member)
  const weights = ballotsOf(form).map(({ weight }) => weight)
  return {
    voters,
    weights: new Map(voters.map((member, i) => [member, weights[i]!])),
    proxies: form.proxies.map(({ name, holder }, i) => {
      if (holder === undefined)
        throw new UserError('invalid', t('Choose who holds proxy {number}, or remove it.', { number: i + 1 }))
      return { name, holder, weight: weights[voters.length + i] }
    }),
    trustees: form.roles.filter(({ teller }) => teller).map(({ member }) => member),
    threshold: form.threshold,
  }
}
