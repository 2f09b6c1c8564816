import { z } from 'zod'

export const CAPACITY_PATH = 'capacity'

export const MachineResources = z.object({
  cores: z.number().positive(),
  mixingThreads: z.int().positive(),
  mediaWorkers: z.int().positive(),
  /** The fraction of each of these that the server will commit to meetings. */
  share: z.number().positive(),
  /** How many times as long as the reference machine this one takes, as measured at its start. */
  slowness: z.number().positive().optional(),
})
export type MachineResources = z.infer<typeof MachineResources>

/** It ignores the meetings that are running, so that it reveals nothing about them. */
export const ServerCapacity = MachineResources.extend({ version: z.literal(1), maxPeople: z.int().min(0) })
export type ServerCapacity = z.infer<typeof ServerCapacity>
