/** Runs in a tab before the app. It listens at the speaker, and with `hz` puts a tone in the microphone's place. */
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
  /** Takes these devices away, and brings all others back. */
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
    // The real request is made all the same, since it is what lets a page play sound without a click.
    const real = await realMicrophone(constraints)
    card.asked.push(constraints.audio)
    const stream = hz ? toneMicrophone() : real
    card.tracks.push(...stream.getTracks())
    return stream
  }
}

/** The last third of a second at a tab's speaker. */
export function readSpeaker() {
  const { speaker } = window.soundCard
  if (!speaker) return { sampleRate: 48_000, samples: '0' }
  const samples = new Float32Array(speaker.fftSize)
  speaker.getFloatTimeDomainData(samples)
  return { sampleRate: speaker.context.sampleRate, samples: samples.join() }
}
