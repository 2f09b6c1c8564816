import type { Chair, Host, Participant, Person } from '@sotto/client'
import { t } from '@sotto/protocol'
import {
  ArrowRight,
  AudioLines,
  BadgeCheck,
  Clock,
  EllipsisVertical,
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
import type { ReactNode } from 'react'
import { type Attempt, keepingFocus, memoPerLanguage, Name } from '../../common/index.ts'
import { Outlet } from '../../feature.tsx'
import { Avatar } from './Avatar.tsx'
import { type Removal, RemoveButton } from './RemoveDialog.tsx'

interface Props extends Person {
  participant: Participant
  movingTo: string | undefined
  enforceable: boolean
  /** A classic suite's mask stops speech, but not all that an altered client can send. */
  classic: boolean
  /** This browser has seen this host's key before. */
  recognised: boolean
  switchboard: boolean
  chair: Chair | undefined
  /** Present in the leader's tab. `byHost` says whether that leader is the host, and not a co-host. */
  hostApi: Host | undefined
  byHost: boolean
  audienceInUse: boolean
  attempt: Attempt
  askToRemove: (person: Removal) => void
  showMore: (member: number) => void
}

/** One roster entry. Its props are primitive or stable, so only entries that change are rendered again. */
export const PersonRow = memoPerLanguage(function PersonRow(person: Props): ReactNode {
  const { member, name, me, host, coHost, leader, recognised, bot, speaking, hand, place } = person
  const { participant, chair, attempt, showMore } = person
  const [Icon, activity] = (person.switchboard ? undefined : activityOf(person)) ?? []
  return (
    <li className={speaking ? 'person speaking' : 'person'}>
      <Avatar member={member} name={name} bot={bot} />
      <span className="who">
        <span className="row names">
          <Name className="name">{name}</Name>
          {me && <span className="tag">{t('you')}</span>}
          {host && <span className="tag">{t('host')}</span>}
          {coHost && <span className="tag">{leader ? t('co-host, leading') : t('co-host')}</span>}
          {recognised && (
            <span className="tag good" title={t('This browser has met this host’s key before')}>
              <BadgeCheck /> {t('recognised')}
            </span>
          )}
          {place && <span className="tag warning">{t('no. {place}', { place })}</span>}
          {bot && <span className="tag">{t('bot')}</span>}
        </span>
        {Icon && (
          <span className="doing">
            <Icon /> {activity}
          </span>
        )}
      </span>
      <span className="orders">
        {hand && chair && !me && (
          <button
            className="raised"
            aria-label={t('Lower the hand of {name}', { name })}
            title={t('Lower hand')}
            onClick={keepingFocus(() => attempt(() => chair.lowerHand(member)))}
          >
            <Hand />
          </button>
        )}
        {hand && (!chair || me) && (
          <span className="raised">
            <Hand /> <span className="unseen">{t('hand raised')}</span>
          </span>
        )}
        <Outlet name="personAction" with={{ participant, person, attempt }} />
        {chair && <ChairActions {...person} chair={chair} />}
        <button
          className="icon plain"
          aria-label={t('More for {name}', { name })}
          title={t('More')}
          onClick={() => showMore(member)}
        >
          <EllipsisVertical />
        </button>
      </span>
    </li>
  )
})

/** Each button keeps its position, whichever of the others are shown. */
function ChairActions(person: Props & { chair: Chair }): ReactNode {
  const { chair, hostApi, attempt, askToRemove, byHost } = person
  const { member, name, me, host, coHost, leader, hostMuted, audience, audienceInUse } = person
  const mayManage = hostApi && !me && !host && (byHost || !coHost)
  const mayMute = hostMuted || (!me && (hostApi ?? !(host || leader)))
  return (
    <>
      {mayManage && audienceInUse && (
        <button
          className={audience ? 'icon' : 'icon plain'}
          aria-label={
            audience ? t('Invite {name} to speak', { name }) : t('Seat {name} in the audience', { name })
          }
          title={audience ? t('Invite to speak') : t('Seat in the audience')}
          onClick={() => attempt(() => hostApi.setAudience(member, !audience))}
        >
          {audience ? <Speech /> : <Headphones />}
        </button>
      )}
      {audience && <span className="gap" />}
      {mayMute && !audience && !person.switchboard && (
        <button
          className={hostMuted ? 'icon warning' : 'icon'}
          aria-label={hostMuted ? t('Unmute {name}', { name }) : t('Mute {name}', { name })}
          title={hostMuted ? t('Unmute') : t('Mute')}
          onClick={() => attempt(() => (hostMuted ? chair.unmute(member) : chair.mute(member)))}
        >
          {hostMuted ? <MicOff /> : <Mic />}
        </button>
      )}
      {mayManage && byHost && (
        <button
          className={coHost ? 'icon warning' : 'icon plain'}
          aria-label={coHost ? t('Revoke co-host {name}', { name }) : t('Make {name} a co-host', { name })}
          title={coHost ? t('Revoke co-host') : t('Make co-host')}
          onClick={() => attempt(() => (coHost ? hostApi.revoke(member) : hostApi.appoint(member)))}
        >
          <Star />
        </button>
      )}
      {mayManage && <RemoveButton name={name} onClick={() => askToRemove({ member, name })} />}
    </>
  )
}

function activityOf(person: Props): [LucideIcon, string] | undefined {
  const { audience, hostMuted, silenced, held, enforceable, classic, movingTo, speaking, muted } = person
  if (audience) return [Headphones, t('in the audience')]
  if (hostMuted && silenced && classic) return [MicOff, t('muted by the host, at the server')]
  if (hostMuted && silenced) return [ShieldCheck, t('muted by the host, enforced')]
  if (hostMuted)
    return enforceable ? [Clock, t('mute asked for…')] : [MicOff, t('mute asked for, not enforced')]
  if (held) return [Search, t('silent during the search')]
  if (silenced) return [Clock, t('unmute asked for…')]
  if (movingTo) return [ArrowRight, t('moving to {room}', { room: movingTo })]
  if (speaking) return [AudioLines, t('speaking')]
  return muted ? [MicOff, t('muted')] : undefined
}
