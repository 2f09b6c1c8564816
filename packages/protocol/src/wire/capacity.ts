import { z } from 'zod'

/** Where a server says how much it can carry, relative to its address. */
export const CAPACITY_PATH = 'capacity'

export const MachineResources = z.object({
  cores: z.number().positive(),
  mixingThreads: z.int().positive(),
  mediaWorkers: z.int().positive(),
  /** How much of each of these the server will promise to meetings. */
  share: z.number().positive(),
})
export type MachineResources = z.infer<typeof MachineResources>

/** It does not change with the meetings that are running, and so tells nothing about them. */
export const ServerCapacity = MachineResources.extend({ version: z.literal(1), maxPeople: z.int().min(0) })
export type ServerCapacity = z.infer<typeof ServerCapacity>
