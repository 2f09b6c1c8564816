import { createHostRecord, type Host, Participant } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { DEFAULT_SETTINGS, type Invite, parseInvite } from '@sotto/protocol'
import { ignoringMutes } from '../ignore-mutes.ts'
import { markerOf, markersIn } from '../voice-markers.ts'

export interface HeardFrame {
  tick: number
  /** The time by `performance.now()`. */
  at: number
  voices: string[]
}

export interface BotMeetingOptions {
  /** The first is the host. */
  names: readonly string[]
  onHeard(name: string, heard: HeardFrame): void
  /** These people's clients ignore the host's mutes, so that only the masks silence them. */
  altered?: readonly string[]
  sendAheadMs?: number
  /** In a cluster, the address of the node that guest number `index` connects to. */
  entryOf?(index: number): string
}

/** A meeting of bots on a real server, with no waiting room. Each bot speaks its voice marker. */
export interface BotMeeting {
  host: Host
  invite: Invite
  participants: Participant[]
  memberOf: (name: string) => number
  leave(): void
}

export async function startBotMeeting(url: string, options: BotMeetingOptions): Promise<BotMeeting> {
  const { names, altered = [], sendAheadMs } = options
  const platforms = await Promise.all(
    names.map(async (name, i) => {
      const platform = await nodePlatform({
        sendAheadMs,
        microphone: (block) => block.fill(markerOf(i)),
        speaker: (tick, samples, settings) =>
          options.onHeard(name, { tick, at: performance.now(), voices: markersIn(samples, settings, names) }),
      })
      return altered.includes(name) ? ignoringMutes(platform) : platform
    }),
  )
  const leader = Participant.host(platforms[0]!, url, { name: names[0]! }, createHostRecord(DEFAULT_SETTINGS))
  const host = leader.host!
  host.setWaitingRoom(false)
  const invite = parseInvite(host.view.inviteLink)
  const guests = names
    .slice(1)
    .map((name, i) =>
      Participant.join(platforms[i + 1]!, { ...invite, appUrl: options.entryOf?.(i + 1) ?? url }, { name }),
    )
  const participants = [leader, ...guests]
  await Promise.all(participants.map((one) => one.until(({ sound }) => sound === 'on')))
  return {
    host,
    invite,
    participants,
    memberOf: (name) => participants[names.indexOf(name)]!.view.me!.member,
    leave: () => participants.forEach((one) => one.leave()),
  }
}

/** Mutes some people, and opens a room for each list of names. The first list stays in the main room. */
export function openRooms(
  { host, memberOf }: BotMeeting,
  rooms: readonly string[][],
  muted: readonly string[],
): void {
  for (const name of muted) host.mute(memberOf(name))
  for (const people of rooms.slice(1)) {
    const room = host.addRoom()
    for (const name of people) host.move(memberOf(name), room)
  }
  host.openRooms()
}
