/** CPU cores: of the mixing threads, of the mediasoup workers, and of the main thread that joins the two. */
export interface CpuDemand {
  mixing: number
  media: number
  main: number
}

export const NO_DEMAND: CpuDemand = { mixing: 0, media: 0, main: 0 }

/** The cost of carrying one person's frames, up and down, once in each period. `bench load` checks it. */
export function transportDemand(people: number, bytes: number, periodMs: number): Omit<CpuDemand, 'mixing'> {
  const cores = (fixedMicros: number, microsPerKilobyte: number): number =>
    (people * (fixedMicros + (bytes / 1000) * microsPerKilobyte)) / (1000 * periodMs)
  return { media: cores(30, 10), main: cores(25, 3.5) }
}
