import { createHostRecord, Participant } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { DEFAULT_SETTINGS, parseInvite } from '@sotto/protocol'
import { toneSource } from '../../testbed/tones.ts'
import { ToneListener, TONES, voicesIn } from './tone-listener.ts'

/** A participant in the test's own process, over real WebRTC. It plays its name's tone. */
export class ToneBot extends ToneListener {
  /** How many frames it has heard. */
  ticks = 0
  #frames = []
  #line = []

  /** `alter` changes each frame on its way out. */
  async join(link, profile, alter) {
    this.participant = Participant.join(await this.#platform(alter), parseInvite(link), {
      name: this.name,
      bot: true,
      ...profile,
    })
  }

  /** Opens a meeting that anyone can walk into, and gives its link. */
  async host(url, settings = DEFAULT_SETTINGS) {
    this.participant = Participant.host(
      await this.#platform(),
      url,
      { name: this.name },
      createHostRecord(settings),
    )
    this.participant.host.setWaitingRoom(false)
    return this.participant.host.view.inviteLink
  }

  async #platform(alter = (frame) => frame) {
    const platform = await nodePlatform({
      microphone: toneSource(TONES[this.name], 0.1),
      speaker: (_, samples) => {
        this.ticks++
        this.#frames = [...this.#frames.slice(-7), samples]
      },
      lineSpeaker: (_, samples, { shape }) => {
        this.#line = [...this.#line, ...samples.subarray(0, shape.frameSamples)].slice(-5120)
      },
    })
    const openPipeline = (emit) =>
      platform.openPipeline((event) => emit(event.frame ? { ...event, frame: alter(event.frame) } : event))
    return { ...platform, openPipeline }
  }

  /** The last third of a second that came on its private line. */
  get line() {
    return { samples: this.#line, sampleRate: 16_000 }
  }

  voices() {
    const joined = this.#frames.flatMap((frame, k) =>
      Array.from(frame.subarray(0, 640), (sample, i) => sample + (this.#frames[k - 1]?.[640 + i] ?? 0)),
    )
    return voicesIn(joined, 16_000)
  }
}
