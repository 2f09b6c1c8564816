import { foldName, type Order, t, UserError } from '@sotto/protocol'
import { checkedName } from '../documents.ts'
import type { MemberRecord } from '../leader-state.ts'
import type { OrderExecutor } from './order-executor.ts'
import type { LeaderParts } from './leader-parts.ts'
import type { SeatedMember } from './roster.ts'
import type { SnapshotPublisher } from './snapshot-publisher.ts'

/** Every change is announced, and takes a line of the minutes. */
const RENAME_GAP_MS = 30_000

type Parts = LeaderParts & { orders: OrderExecutor; snapshots: SnapshotPublisher }

/** Carries out an order of the leader's own, or one that `sender` has signed. Throws a UserError to refuse it. */
export function carryOut(leader: Parts, order: Order, sender?: SeatedMember): void {
  const { roster, admissions, breakouts, speakers, knocks, orders } = leader
  if (sender) checkAuthority(leader, order, sender)
  const giver = sender ?? roster.leader
  const subject = 'member' in order ? roster.requireSeated(order.member) : undefined
  switch (order.verb) {
    case 'admit':
      if (sender && !admissions.waitingRoom.find(order.ticket))
        throw new UserError('not-found', t('That person is no longer waiting.'))
      if (sender && admissions.placesLeft === 0)
        throw new UserError('limit', t('There is no place left. People wait here until there is one.'))
      return orders.apply(() => admissions.admit(order.ticket, order.room))
    case 'admit-all':
      return orders.apply(() => {
        for (const { ticket } of admissions.waitingRoom.upTo(order.ticket)) admissions.admit(ticket)
      })
    case 'deny':
      return admissions.deny(order.ticket)
    case 'mute':
      return orders.apply(() => void (subject!.record.muted = true))
    case 'unmute':
      if (subject!.record.audience)
        throw new UserError('state', t('Someone in the audience has to be invited to speak.'))
      return orders.apply(() => void (subject!.record.muted = false))
    case 'mute-all': {
      const isSpared = (record: MemberRecord): boolean =>
        record === giver?.record ||
        record === roster.leader?.record ||
        record.signingKey === leader.trust.hostKey
      return orders.apply(() => roster.records.forEach((record) => (record.muted = !isSpared(record))))
    }
    case 'unmute-all':
      return orders.apply(() => roster.records.forEach((record) => (record.muted = record.audience ?? false)))
    case 'move':
      return orders.apply(() => breakouts.assign(order.member, order.room))
    case 'visit':
      return orders.apply(() => {
        if (giver) breakouts.assign(giver.record.member, order.room)
        if (giver) knocks.knock(giver, undefined)
        for (const { record, cleared, status } of roster.present)
          if (record.room === order.room) cleared.help = status.help
      })
    case 'knock':
      return giver && knocks.knock(giver, order.room)
    case 'answer-knock':
      return giver && orders.apply(() => knocks.answer(giver, order.id, order.comeIn))
    case 'dismiss-help':
      return void (subject!.cleared.help = subject!.status.help)
    case 'lower-hand':
      return speakers.lower(subject!)
    case 'lower-all-hands':
      return speakers.lowerAll()
    case 'call-speaker':
      return orders.apply(() => speakers.call(subject!))
    case 'end-turn':
      return orders.apply(() => speakers.endTurn())
    case 'move-speaker':
      return speakers.move(order.member, order.place)
    case 'set-speaking-time':
      return speakers.setLimit(order.seconds)
    case 'rename':
      if (leader.features.some(({ holdsNames }) => holdsNames))
        throw new UserError('state', t('Names cannot change while a poll is running.'))
      if (order.name.length > leader.options.limits().nameLength)
        throw new UserError('limit', t('That name is longer than this server allows.'))
      return orders.apply(() => roster.rename(subject!, checkedName(order.name)))
  }
}

function checkAuthority(leader: Parts, order: Order, sender: SeatedMember): void {
  const subject = 'member' in order ? leader.roster.requireSeated(order.member) : undefined
  if (order.verb === 'answer-knock') return
  if (order.verb === 'rename' && subject === sender && !leader.isChair(sender))
    return checkOwnName(leader, sender, order.name)
  if (!leader.isChair(sender)) throw new UserError('state', t('Only the host or a co-host can do that.'))
  const isProtected = subject && subject !== sender && (subject.leads || subject.host)
  if (isProtected && ['mute', 'move', 'rename'].includes(order.verb))
    throw new UserError('state', t('Nobody else can mute, move or rename the host, or whoever leads.'))
}

/**
 * Nobody approves a guest's own change, so it must not give them the name, and the vote, of someone who is absent.
 * A refusal tells that a name is in use, so refused tries count too, and there are none while rooms are hidden.
 */
function checkOwnName(leader: Parts, { record }: SeatedMember, name: string): void {
  const { roster, documents, snapshots, options } = leader
  if (snapshots.hidesRooms)
    throw new UserError('state', t('While you see only your own room, ask the host to change your name.'))
  if (options.now() - (roster.renameTriedAt.get(record) ?? -Infinity) < RENAME_GAP_MS)
    throw new UserError('state', t('You can ask for a new name once in half a minute.'))
  roster.renameTriedAt.set(record, options.now())
  const onRoll = documents.roll?.entries ?? []
  const isOwnRow = onRoll.some((row) => row.pass === record.pass && foldName(row.name) === foldName(name))
  const reserved = [
    ...(isOwnRow ? [] : onRoll.flatMap((row) => [row.name, row.proxy])),
    ...roster.absent.map((other) => leader.nameOf(other)),
  ]
  if (reserved.some((other) => other && foldName(other) === foldName(name)))
    throw new UserError('invalid', t('Only the host or a co-host can give you that name.'))
}
