import { createHostRecord, Participant, type Profile } from '@sotto/client'
import { type LocalAudio, nodePlatform } from '@sotto/client/node'
import { DEFAULT_SETTINGS, parseInvite, type Settings } from '@sotto/protocol'
import { toneSource } from '../../testbed/tones.ts'
import { ToneListener, TONES, voicesIn } from './tone-listener.ts'

/** A participant in the test's own process, connected over real WebRTC. It plays the tone of its name. */
export class ToneBot extends ToneListener {
  participant: Participant
  /** How many frames it has decrypted. */
  ticks = 0
  #frames = []

  /** `alter` changes each frame on its way out. */
  async join(link: string, profile?: Partial<Profile>, alter?: (frame: Uint8Array) => Uint8Array) {
    this.participant = Participant.join(await this.#platform(alter), parseInvite(link), {
      name: this.name,
      bot: true,
      ...profile,
    })
  }

  /** Opens a meeting with no waiting room, and returns its invite link. */
  async host(url: string, settings: Settings = DEFAULT_SETTINGS) {
    this.participant = Participant.host(
      await this.#platform(),
      url,
      { name: this.name },
      createHostRecord(settings),
    )
    this.participant.host.setWaitingRoom(false)
    return this.participant.host.view.inviteLink
  }

  [Symbol.dispose]() {
    this.participant?.leave()
  }

  /** A subclass can listen to more than the meeting. */
  protected extraAudio(): LocalAudio {
    return {}
  }

  async #platform(alter = (frame) => frame) {
    const platform = await nodePlatform({
      microphone: toneSource(TONES[this.name], 0.1),
      speaker: (_, samples) => {
        this.ticks++
        this.#frames = [...this.#frames.slice(-7), samples]
      },
      ...this.extraAudio(),
    })
    const openPipeline = (emit) =>
      platform.openPipeline((event) =>
        emit(event.type === 'frame' ? { ...event, frame: alter(event.frame) } : event),
      )
    return { ...platform, openPipeline }
  }

  voices() {
    if (this.ticks === 0) return ['no frame yet']
    const joined = this.#frames.flatMap((frame, k) =>
      Array.from(frame.subarray(0, 640), (sample, i) => sample + (this.#frames[k - 1]?.[640 + i] ?? 0)),
    )
    return voicesIn(joined, 16_000)
  }
}
