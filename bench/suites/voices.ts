const PEAK = 12_000
const HARMONICS = [1, 2, 3, 4, 9, 17]

/** A frame of a synthetic voice: a buzz whose pitch wanders, in syllables. Speakers differ in pitch. */
export function speech(speaker: number, start: number, length: number, sampleRate: number): Int16Array {
  return Int16Array.from({ length }, (_, i) => {
    const time = (start + i) / sampleRate
    const phase = 2 * Math.PI * ((110 + 37 * speaker) * time + 5 * Math.sin(3 * time))
    const buzz = HARMONICS.reduce((sum, harmonic) => sum + Math.sin(harmonic * phase), 0) / HARMONICS.length
    return Math.round(PEAK * buzz * (0.6 + 0.4 * Math.sin(8 * Math.PI * time + speaker)))
  })
}
