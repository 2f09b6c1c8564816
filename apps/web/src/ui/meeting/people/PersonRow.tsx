import type { Host, Participant, Person } from '@sotto/client'
import {
  ArrowRight,
  AudioLines,
  BadgeCheck,
  Bot,
  Clock,
  Hand,
  Headphones,
  type LucideIcon,
  Mic,
  MicOff,
  Search,
  ShieldCheck,
  Speech,
  Star,
} from 'lucide-react'
import { memo, type ReactNode } from 'react'
import { type Attempt, Name } from '../../common/index.ts'
import { Outlet } from '../../feature.tsx'
import { type Removal, RemoveButton } from './RemoveDialog.tsx'

const AVATAR_TINTS = 6

interface Props extends Person {
  participant: Participant
  movingTo: string | undefined
  enforceable: boolean
  /** A classic suite's mask stops speech, but not all that an altered client can send. */
  classic: boolean
  /** This browser has seen this host's key before. */
  recognised: boolean
  switchboard: boolean
  /** Present in the leader's tab. `byHost` says whether that leader is the host, and not a co-host. */
  hostApi: Host | undefined
  byHost: boolean
  audienceInUse: boolean
  attempt: Attempt
  askToRemove: (person: Removal) => void
}

/** One roster entry. Its props are primitive or stable, so only entries that change are rendered again. */
export const PersonRow = memo(function PersonRow(person: Props): ReactNode {
  const { member, name, me, host, coHost, leader, recognised, bot, speaking, hand } = person
  const { participant, hostApi, attempt } = person
  const [Icon, activity] = (person.switchboard ? undefined : activityOf(person)) ?? []
  return (
    <li className={speaking ? 'person speaking' : 'person'}>
      <span className={`avatar tint-${member % AVATAR_TINTS}`} aria-hidden translate="no">
        {bot ? <Bot /> : /\p{L}|\p{N}/u.exec(name)?.[0].toUpperCase()}
      </span>
      <span className="who">
        <span className="row names">
          <Name className="name" title={name}>
            {name}
          </Name>
          {me && <span className="tag">you</span>}
          {host && <span className="tag">host</span>}
          {coHost && <span className="tag">{leader ? 'co-host, leading' : 'co-host'}</span>}
          {recognised && (
            <span className="tag good" title="This browser has met this host’s key before">
              <BadgeCheck /> recognised
            </span>
          )}
          {bot && <span className="tag">bot</span>}
        </span>
        {Icon && (
          <span className="doing">
            <Icon /> {activity}
          </span>
        )}
      </span>
      {hand && hostApi && !me ? (
        <button
          className="icon warning"
          aria-label={`Lower the hand of ${name}`}
          title="Lower hand"
          onClick={() => hostApi.lowerHand(member)}
        >
          <Hand />
        </button>
      ) : (
        hand && (
          <span className="raised">
            <Hand /> <span className="unseen">hand raised</span>
          </span>
        )
      )}
      <Outlet name="personAction" with={{ participant, person, attempt }} />
      {hostApi && <HostActions {...person} hostApi={hostApi} />}
    </li>
  )
})

/** Each button keeps its position, whichever of the others are shown. */
function HostActions(person: Props & { hostApi: Host }): ReactNode {
  const { hostApi, attempt, askToRemove, byHost } = person
  const { member, name, me, host, coHost, hostMuted, audience, audienceInUse } = person
  const mayManage = !me && !host && (byHost || !coHost)
  return (
    <span className="orders">
      {mayManage && audienceInUse && (
        <button
          className={audience ? 'icon' : 'icon plain'}
          aria-label={audience ? `Invite ${name} to speak` : `Seat ${name} in the audience`}
          title={audience ? 'Invite to speak' : 'Seat in the audience'}
          onClick={() => attempt(() => hostApi.setAudience(member, !audience))}
        >
          {audience ? <Speech /> : <Headphones />}
        </button>
      )}
      {audience && <span className="gap" />}
      {(!me || hostMuted) && !audience && !person.switchboard && (
        <button
          className={hostMuted ? 'icon warning' : 'icon'}
          aria-label={`${hostMuted ? 'Unmute' : 'Mute'} ${name}`}
          title={hostMuted ? 'Unmute' : 'Mute'}
          onClick={() => attempt(() => (hostMuted ? hostApi.unmute(member) : hostApi.mute(member)))}
        >
          {hostMuted ? <MicOff /> : <Mic />}
        </button>
      )}
      {mayManage && byHost && (
        <button
          className={coHost ? 'icon warning' : 'icon plain'}
          aria-label={coHost ? `Revoke co-host ${name}` : `Make ${name} a co-host`}
          title={coHost ? 'Revoke co-host' : 'Make co-host'}
          onClick={() => attempt(() => (coHost ? hostApi.revoke(member) : hostApi.appoint(member)))}
        >
          <Star />
        </button>
      )}
      {mayManage && <RemoveButton name={name} onClick={() => askToRemove({ member, name })} />}
    </span>
  )
}

function activityOf(person: Props): [LucideIcon, string] | undefined {
  const { audience, hostMuted, silenced, held, enforceable, classic, movingTo, speaking, muted } = person
  if (audience) return [Headphones, 'in the audience']
  if (hostMuted && silenced && classic) return [MicOff, 'muted by the host, at the server']
  if (hostMuted && silenced) return [ShieldCheck, 'muted by the host, enforced']
  if (hostMuted) return enforceable ? [Clock, 'mute asked for…'] : [MicOff, 'mute asked for, not enforced']
  if (held) return [Search, 'silent during the search']
  if (silenced) return [Clock, 'unmute asked for…']
  if (movingTo) return [ArrowRight, `moving to ${movingTo}`]
  if (speaking) return [AudioLines, 'speaking']
  return muted ? [MicOff, 'muted'] : undefined
}
