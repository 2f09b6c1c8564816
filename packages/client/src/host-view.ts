import { bytesToHex } from '@noble/curves/utils.js'
import { formatInvite, type Invite, MAIN_ROOM, MASK_REFUSALS, t } from '@sotto/protocol'
import { type ChairView, describeChair, type RoomPlan } from './chair-view.ts'
import type { JammerSearch } from './session/leader/jammer-search.ts'
import type { Leader } from './session/leader/leader.ts'
import type { SuccessionWarning } from './session/leader/succession-tracker.ts'
import { inviteIn } from './session/records.ts'

/** After a trial's masks are in place, the earlier garbage may keep a receiver silent for this long. */
const LISTEN_MS = 3000
const ABSENT_SHOWN = 200

export interface RoomsView extends RoomPlan {
  /** `preparing` and `ready`: the rooms are closed, but their masks are uploaded early so that opening is quick. */
  state: 'closed' | 'preparing' | 'ready' | 'opening' | 'open' | 'moving' | 'closing'
  /** Whether guests are to see only their own room. */
  isPrivate: boolean
  /** The fraction of the masks that has been uploaded, while an upload is under way. */
  progress: number | undefined
  /** About how long that upload will still take. */
  uploadSeconds: number | undefined
  speakingToAll: 'off' | 'starting' | 'on' | 'stopping'
}

export type JamView =
  | { state: 'preparing' | 'listen'; trial: number; mostTrials: number }
  /** That member has been muted. */
  | { state: 'found'; member: number }
  /** `elsewhere`: the jamming went on with everyone in the room silenced. `gone`: it has stopped. */
  | { state: 'elsewhere' | 'gone' }

export interface HostView extends ChairView {
  inviteLink: string
  waitingRoom: boolean
  muteOnEntry: boolean
  audienceOnEntry: boolean
  privateLines: boolean
  locked: boolean
  /** The member to whom the lead is being handed. */
  successor: number | undefined
  /** Those who can come back without knocking, the last to leave first. A reload forgets their names. */
  absent: { member: number; name: string | undefined }[]
  /** Why this leader may be missing another leader's decisions. */
  mayBeLost: SuccessionWarning[]
  /** False for a co-host, who cannot appoint or remove another. */
  isHost: boolean
  /** Includes co-hosts who have left. `expires` is in milliseconds since 1970. */
  coHosts: { member: number; expires: number; present: boolean }[]
  /** About how long until the mixer has the latest mutes, while they are being uploaded. */
  muteSeconds: number | undefined
  rooms: RoomsView
  jamSearch: JamView | undefined
  /** Why the mixer has not done as it was asked. */
  problem: string | undefined
}

export function describeHost(leader: Leader, invite: Invite, now: number): HostView {
  const { admissions, trust, masks, roomsRefused, search } = leader
  const refusal = roomsRefused ?? Object.values(masks?.refusals ?? {}).find(Boolean)
  const people = leader.roster.present.map(({ record: { member }, name }) => ({ member, name }))
  const chair = describeChair(leader.chairSource, people, leader.roster.leader?.record.member)
  return {
    ...chair,
    inviteLink: formatInvite(inviteIn({ links: admissions.links, documents: leader.documents }, invite)),
    ...admissions.rules,
    privateLines: leader.featureSwitches.lines ?? false,
    successor: leader.leadOffer.successor,
    absent: leader.away
      .slice(-ABSENT_SHOWN)
      .reverse()
      .map((record) => ({ member: record.member, name: leader.nameOf(record) })),
    mayBeLost: [...leader.succession.warnings],
    isHost: trust.meetingKey !== undefined,
    coHosts: describeCoHosts(leader),
    muteSeconds: masks?.secondsLeft('live'),
    rooms: describeRooms(leader, chair.rooms),
    jamSearch: search && describeSearch(search, now),
    problem:
      (refusal &&
        t('The mixer refused the new masks: {reason}. The old ones stay in force.', {
          reason: t(MASK_REFUSALS[refusal]),
        })) ??
      leader.features.find(({ problem }) => problem)?.problem,
  }
}

function describeCoHosts({ trust, roster }: Leader): HostView['coHosts'] {
  return trust.credentials!.charter.coHosts.flatMap(({ key, expires }) => {
    const record = roster.findRecord(key)
    if (!record || !trust.coHosts.includes(bytesToHex(key))) return []
    return { member: record.member, expires, present: roster.present.some((one) => one.record === record) }
  })
}

function describeSearch(
  { outcome, trial, mostTrials, enforcedAt = Infinity }: JammerSearch,
  now: number,
): JamView {
  if (typeof outcome === 'object') return { state: 'found', member: outcome.member }
  if (outcome) return { state: outcome }
  return { state: now - enforcedAt >= LISTEN_MS ? 'listen' : 'preparing', trial, mostTrials }
}

function describeRooms({ breakouts, roster, masks, keyRotation }: Leader, plan: RoomPlan): RoomsView {
  const { open, speakingToAll, isPrivate } = breakouts
  const upload = masks?.roomsUpload
  // An earlier leader's masks may still be the ones in force.
  const slots = keyRotation.inForce?.masks.planner.roomSlots
  const inForce = slots ? slots > 1 : roster.present.some(({ record }) => record.roomNow !== MAIN_ROOM)
  const heardByAll = roster.leader?.heardByAll ?? false
  const whileClosed = upload ? (upload.progress < 1 ? 'preparing' : 'ready') : 'closed'
  const moving = upload ?? roster.present.some(({ record }) => record.room !== record.roomNow)
  const whileOpen = moving ? 'moving' : 'open'
  return {
    ...plan,
    isPrivate,
    state: open ? (inForce ? whileOpen : 'opening') : inForce ? 'closing' : whileClosed,
    progress: upload?.progress,
    uploadSeconds: masks?.secondsLeft('rooms'),
    speakingToAll: speakingToAll ? (heardByAll ? 'on' : 'starting') : heardByAll ? 'stopping' : 'off',
  }
}
