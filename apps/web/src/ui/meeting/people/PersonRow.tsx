import type { Host, Person } from '@sotto/client'
import {
  ArrowRight,
  AudioLines,
  BadgeCheck,
  Bot,
  Clock,
  Hand,
  Headphones,
  Speech,
  type LucideIcon,
  Mic,
  MicOff,
  Phone,
  Search,
  ShieldCheck,
  Star,
  UserX,
} from 'lucide-react'
import { memo, type ReactNode } from 'react'
import { Name } from '../../common/Name.tsx'
import type { Removal } from './RemoveDialog.tsx'

const AVATAR_TINTS = 6

interface Props extends Person {
  movingTo: string | undefined
  /** Whether this meeting has mute masks. */
  enforceable: boolean
  /** A classic suite's mask stops speech, but not all that an altered client can send. */
  classic: boolean
  /** This browser has met their key before. */
  recognised: boolean
  /** Present while one can call. */
  dial: ((member: number) => void) | undefined
  switchboard: boolean
  /** Present in the leader's tab. `byHost` is false in a co-host's. */
  console: Host | undefined
  byHost: boolean
  audienceInUse: boolean
  attempt: (command: () => void) => void
  askToRemove: (person: Removal) => void
}

/** Its props are all plain values, so that of sixty rows only those that change are drawn again. */
export const PersonRow = memo(function PersonRow(person: Props): ReactNode {
  const { member, name, me, host, coHost, leader, recognised, bot, speaking, hand, console } = person
  const { callable, dial } = person
  const [Icon, doing] = (person.switchboard ? undefined : activityOf(person)) ?? []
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
            <Icon /> {doing}
          </span>
        )}
      </span>
      {hand && console && !me ? (
        <button
          className="icon warning"
          aria-label={`Lower the hand of ${name}`}
          title="Lower hand"
          onClick={() => console.lowerHand(member)}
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
      {callable && !me && (
        <button
          className="icon"
          aria-label={`Call ${name} privately`}
          title="Call privately"
          disabled={!dial}
          onClick={() => dial?.(member)}
        >
          <Phone />
        </button>
      )}
      {console && <HostActions {...person} console={console} />}
    </li>
  )
})

/** Each order keeps its place in the row, whichever others apply. */
function HostActions({
  console,
  attempt,
  askToRemove,
  byHost,
  ...person
}: Props & { console: Host }): ReactNode {
  const { member, name, me, host, coHost, hostMuted, audience, audienceInUse } = person
  const mayJudge = !me && !host && (byHost || !coHost)
  return (
    <span className="orders">
      {mayJudge && audienceInUse && (
        <button
          className={audience ? 'icon' : 'icon plain'}
          aria-label={audience ? `Invite ${name} to speak` : `Seat ${name} in the audience`}
          title={audience ? 'Invite to speak' : 'Seat in the audience'}
          onClick={() => attempt(() => console.setAudience(member, !audience))}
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
          onClick={() => attempt(() => (hostMuted ? console.unmute(member) : console.mute(member)))}
        >
          {hostMuted ? <MicOff /> : <Mic />}
        </button>
      )}
      {mayJudge && byHost && (
        <button
          className={coHost ? 'icon warning' : 'icon plain'}
          aria-label={coHost ? `Revoke co-host ${name}` : `Make ${name} a co-host`}
          title={coHost ? 'Revoke co-host' : 'Make co-host'}
          onClick={() => attempt(() => (coHost ? console.revoke(member) : console.appoint(member)))}
        >
          <Star />
        </button>
      )}
      {mayJudge && (
        <button
          className="icon plain danger"
          aria-label={`Remove ${name}`}
          title="Remove"
          onClick={() => askToRemove({ member, name })}
        >
          <UserX />
        </button>
      )}
    </span>
  )
}

function activityOf({
  audience,
  hostMuted,
  silenced,
  held,
  enforceable,
  classic,
  movingTo,
  speaking,
  muted,
}: Props): [LucideIcon, string] | undefined {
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
