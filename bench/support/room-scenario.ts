import { setTimeout as sleep } from 'node:timers/promises'
import {
  type BotMeeting,
  type HeardFrame,
  openRooms,
  startBotMeeting,
} from '../../testbed/bots/bot-meeting.ts'
import { round } from './statistics.ts'
import { until } from './until.ts'

/** The host mutes both. Hal's client ignores that, so only his mask silences him. */
export const MUTED = ['Eli', 'Hal']

/** Bots in breakout rooms, two of them muted. It knows whom each should hear. */
export class RoomScenario {
  readonly names: string[]
  readonly rooms: string[][]
  readonly #latest = new Map<string, HeardFrame>()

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
      onHeard: (name, frame) => {
        this.#latest.set(name, frame)
        onHeard(name, frame)
      },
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

  /** The time until everyone hears all whom they should. Frames within `inFlightMs` were already on their way. */
  async secondsUntilSound(inFlightMs = 0): Promise<number> {
    const start = performance.now()
    await sleep(inFlightMs)
    this.#latest.clear()
    const hearsAll = (name: string): boolean =>
      this.#latest.get(name)?.voices.join() === this.audibleTo(name).join()
    await until(() => this.names.every(hearsAll))
    return round((performance.now() - start) / 1000)
  }
}
