import type { Person } from '@sotto/client'

/** No more people are rendered, so that a roster of thousands costs a tab no more than one of a hundred. */
export const MAX_SHOWN = 100

const searchable = (text: string): string => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase()

export const isFoundBy = (query: string, name: string): boolean =>
  !query.trim() || searchable(name).includes(searchable(query.trim()))

/** Picks who is listed: oneself, the leader and raised hands first, the audience last. Speech plays no part. */
export function shortlist(people: readonly Person[], query: string): { shown: Set<number>; more: number } {
  const found = people.filter(({ name }) => isFoundBy(query, name))
  const ranks = Object.groupBy(found, ({ me, leader, hand, audience }) =>
    me || leader ? 'first' : hand ? 'hands' : audience ? 'audience' : 'speakers',
  )
  const shown = [ranks.first, ranks.hands, ranks.speakers, ranks.audience]
    .flatMap((rank = []) => rank.slice(0, MAX_SHOWN))
    .slice(0, MAX_SHOWN)
  return { shown: new Set(shown.map(({ member }) => member)), more: found.length - shown.length }
}
