/**
 * Runs in a tab before the app. It records the speaker's output, and with `hz` replaces the microphone by a
 * tone.
 */
export function installFakeSoundCard(hz) {
  const card = (window.soundCard = { tracks: [], asked: [], speaker: undefined })

  // oxlint-disable-next-line typescript/unbound-method
  const { connect } = AudioNode.prototype
  AudioNode.prototype.connect = function (target, ...rest) {
    if (target instanceof AudioDestinationNode) {
      card.speaker = new AnalyserNode(this.context, { fftSize: 16_384 })
      connect.call(this, card.speaker)
    }
    return connect.call(this, target, ...rest)
  }

  let missing = []
  const list = navigator.mediaDevices.enumerateDevices.bind(navigator.mediaDevices)
  navigator.mediaDevices.enumerateDevices = async () =>
    (await list()).filter(({ deviceId }) => !missing.includes(deviceId))
  /** Removes these devices, and restores all others. */
  card.unplug = (ids) => {
    missing = ids
    navigator.mediaDevices.dispatchEvent(new Event('devicechange'))
  }

  const realMicrophone = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices)
  function toneMicrophone() {
    const context = new AudioContext()
    const tone = new OscillatorNode(context, { frequency: hz })
    const microphone = new MediaStreamAudioDestinationNode(context)
    tone.connect(new GainNode(context, { gain: 0.1 })).connect(microphone)
    tone.start()
    return microphone.stream
  }
  navigator.mediaDevices.getUserMedia = async (constraints) => {
    if (missing.includes(constraints.audio.deviceId?.exact)) throw new DOMException('', 'NotFoundError')
    // The real request is still made, because its permission lets a page play sound without a click.
    // Beside a tone nobody listens to it, and its processing would only take CPU time from the other tabs.
    const raw = { echoCancellation: false, noiseSuppression: false, autoGainControl: false }
    const real = await realMicrophone(hz ? { audio: { ...constraints.audio, ...raw } } : constraints)
    card.asked.push(constraints.audio)
    const stream = hz ? toneMicrophone() : real
    card.tracks.push(...stream.getTracks())
    return stream
  }
}

/** Runs in a tab. Returns the last third of a second of its speaker's output. */
export function readSpeaker() {
  const { speaker } = window.soundCard
  if (!speaker) return { sampleRate: 48_000, samples: '0' }
  const samples = new Float32Array(speaker.fftSize)
  speaker.getFloatTimeDomainData(samples)
  return { sampleRate: speaker.context.sampleRate, samples: samples.join() }
}
