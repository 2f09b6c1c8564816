import { z } from 'zod'

/** Where a server says how much it can carry, relative to the app's address. */
export const CAPACITY_PATH = 'capacity'

export const ServerCapacity = z.object({
  version: z.literal(1),
  /** The work that it can do in a second, in microseconds of the reference core. */
  microsPerSecond: z.number().min(0),
  maxPeople: z.number().min(0),
})
export type ServerCapacity = z.infer<typeof ServerCapacity>
