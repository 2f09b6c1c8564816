// Records what passes a point in a tab's audio graph, with the time at which each quantum was rendered.
import type { Page } from 'puppeteer-core'

export interface Recording {
  samples: Float32Array
  sampleRate: number
  /** When a sample was rendered, in milliseconds since 1970. */
  timeOf(seconds: number): number
}

export type TapPoint = 'microphone' | 'speaker'

interface Tap {
  context: BaseAudioContext
  port: MessagePort
}

declare global {
  // oxlint-disable-next-line no-var
  var taps: Partial<Record<TapPoint, Tap>>
}

const QUANTUM = 128

const SOUND_CHOICES = { version: 1, microphone: '', speaker: '', noiseSuppression: false, pushToTalk: false }

/** Call before the page loads. It also turns off noise suppression, which would remove a probe. */
export async function prepareTaps(page: Page, ...points: TapPoint[]): Promise<void> {
  // The tap is a worklet of its own, which the app's Content Security Policy would refuse.
  await page.setBypassCSP(true)
  for (const point of points) await page.evaluateOnNewDocument(installTaps, point)
  await page.evaluateOnNewDocument(
    (choices) => localStorage.setItem('sotto.sound', choices),
    JSON.stringify(SOUND_CHOICES),
  )
}

/** Runs in a tab before the app. It taps the microphone as the page gets it, or what goes to the speaker. */
function installTaps(wanted: TapPoint): void {
  const source = `registerProcessor('${wanted}', class extends AudioWorkletProcessor {
    constructor() {
      super()
      this.port.onmessage = ({ data: seconds }) => {
        this.samples = new Float32Array(128 * Math.ceil(seconds * sampleRate / 128))
        this.times = new Float64Array(this.samples.length / 128)
        this.at = 0
      }
    }
    process([[input]]) {
      if (!this.samples) return true
      if (input) this.samples.set(input, 128 * this.at)
      this.times[this.at++] = Date.now()
      if (this.at < this.times.length) return true
      this.port.postMessage([this.samples, this.times], [this.samples.buffer])
      this.samples = undefined
      return true
    }
  })`
  window.taps = {}
  // oxlint-disable-next-line typescript/unbound-method
  const connect = AudioNode.prototype.connect as (this: AudioNode, ...args: unknown[]) => AudioNode
  async function tap(node: AudioNode): Promise<void> {
    await node.context.audioWorklet.addModule(
      URL.createObjectURL(new Blob([source], { type: 'text/javascript' })),
    )
    const recorder = new AudioWorkletNode(node.context, wanted, { numberOfOutputs: 0 })
    connect.call(node, recorder)
    if (node.context.state !== 'closed') window.taps[wanted] = { context: node.context, port: recorder.port }
  }
  AudioNode.prototype.connect = function (this: AudioNode, ...args: unknown[]) {
    const here =
      wanted === 'speaker'
        ? args[0] instanceof AudioDestinationNode
        : this instanceof MediaStreamAudioSourceNode
    // The app closes its first context once it has a microphone.
    if (here) tap(this).catch(() => {})
    return connect.apply(this, args)
  }
}

export async function record(page: Page, point: TapPoint, seconds: number): Promise<Recording> {
  const { encoded, times, sampleRate } = await page.evaluate(
    async (name, length) => {
      const { context, port } = window.taps[name]!
      port.postMessage(length)
      const { data } = await new Promise<MessageEvent<[Float32Array<ArrayBuffer>, Float64Array]>>(
        (resolve) => (port.onmessage = resolve),
      )
      // The other tabs may still be recording, and must not be disturbed by this one's work.
      await new Promise((resolve) => setTimeout(resolve, 300))
      const bytes = new Uint8Array(data[0].buffer) as unknown as { toBase64(): string }
      return { encoded: bytes.toBase64(), times: [...data[1]], sampleRate: context.sampleRate }
    },
    point,
    seconds,
  )
  return {
    samples: new Float32Array(new Uint8Array(Buffer.from(encoded, 'base64')).buffer),
    sampleRate,
    timeOf: steadyClock(times, (1000 * QUANTUM) / sampleRate),
  }
}

/** A browser renders quanta in bursts, so their times are smoothed by a median over a fifth of a second. */
function steadyClock(times: number[], quantumMs: number): Recording['timeOf'] {
  const reach = Math.round(100 / quantumMs)
  return (seconds) => {
    const middle = Math.min(times.length - 1, Math.round((1000 * seconds) / quantumMs))
    const first = Math.max(0, middle - reach)
    const origins = times.slice(first, middle + reach).map((time, i) => time - (first + i) * quantumMs)
    return origins.sort((a, b) => a - b)[origins.length >> 1]! + 1000 * seconds
  }
}
