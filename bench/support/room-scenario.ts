import {
  type BotMeeting,
  type HeardFrame,
  openRooms,
  startBotMeeting,
} from '../../testbed/bots/bot-meeting.ts'

/** The host mutes both. Hal's client ignores that, so only his mask silences him. */
export const MUTED = ['Eli', 'Hal']

/** Bots in breakout rooms, two of them muted. It knows whom each should hear. */
export class RoomScenario {
  readonly names: string[]
  readonly rooms: string[][]

  /** The main room comes first, and its first person is the host. */
  constructor(rooms: string[][]) {
    this.rooms = rooms
    this.names = rooms.flat()
  }

  async start(
    urlOf: (index: number) => string,
    onHeard: (name: string, frame: HeardFrame) => void,
  ): Promise<BotMeeting> {
    const meeting = await startBotMeeting(urlOf(0), {
      names: this.names,
      altered: ['Hal'],
      entryOf: urlOf,
      onHeard,
    })
    openRooms(meeting, this.rooms, MUTED)
    return meeting
  }

  roommatesOf(name: string): string[] {
    return this.rooms.find((room) => room.includes(name))!.filter((other) => other !== name)
  }

  audibleTo(name: string): string[] {
    return this.roommatesOf(name).filter((other) => !MUTED.includes(other))
  }

  /** Whether each person's latest frame has exactly the voices that it should. */
  everyoneHears(latest: ReadonlyMap<string, HeardFrame>): boolean {
    return this.names.every((name) => latest.get(name)?.voices.join() === this.audibleTo(name).join())
  }
}
