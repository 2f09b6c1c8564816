import type { Participant } from '@sotto/client'
import type { PlayoutReport } from '../audio/worklet-messages.ts'
import { Observable } from './observable.ts'

const SECONDS_KEPT = 120

/** One second of the connection. */
export interface Reading {
  seconds: number
  /** From a microphone to a speaker, if the other person's connection is like this one. */
  delayMs: number
  bufferMs: number
  /** Percentages: of frames that were late or lost, and of the sound that had to be concealed. */
  missed: number
  concealed: number
  upMbits: number
  downMbits: number
}

export interface ConnectionHistory {
  readings: Reading[]
  lanes: number
  outcomes: PlayoutReport['outcomes'] | undefined
}

type Totals = Participant['linkStats'] & { at: number; pulls: number; lacking: number }

/** Keeps the last two minutes of the connection's statistics for display. None of it is sent anywhere. */
export class ConnectionStatsHistory extends Observable<ConnectionHistory> {
  readonly #participant: Participant
  #last: Totals | undefined

  constructor(participant: Participant) {
    super({ readings: [], lanes: 1, outcomes: undefined })
    this.#participant = participant
  }

  record({ outcomes, bufferMs }: PlayoutReport): void {
    const pulls = Object.values(outcomes).reduce((sum, count) => sum + count)
    const lacking = outcomes.concealed + outcomes.silent
    const now = { ...this.#participant.linkStats, at: performance.now(), pulls, lacking }
    const last = this.#last
    this.#last = now
    // The jitter buffer's counts start again with each connection.
    if (!last || pulls <= last.pulls) return
    const since = (key: Exclude<keyof Totals, 'state' | 'transport'>): number => now[key] - last[key]
    const [arrived, missed] = [since('frames'), since('framesMissed')]
    const reading = {
      seconds: now.at / 1000,
      delayMs: now.loopMs + bufferMs,
      bufferMs,
      missed: arrived === 0 ? 100 : (100 * missed) / (arrived + missed),
      concealed: (100 * since('lacking')) / since('pulls'),
      upMbits: (8 * since('bytesUp')) / since('at') / 1000,
      downMbits: (8 * since('bytesDown')) / since('at') / 1000,
    }
    this.set({ readings: [...this.view.readings, reading].slice(-SECONDS_KEPT), lanes: now.lanes, outcomes })
  }
}
