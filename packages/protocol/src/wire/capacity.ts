import { z } from 'zod'

export const CAPACITY_PATH = 'capacity'

/** With the usual size, 50 senders that send at the same moment overflow the server's UDP socket. */
export const SOCKET_BUFFER_BYTES = 4 * 1024 * 1024
export const SOCKET_BUFFER_REMEDY =
  'Raise net.core.rmem_max and net.core.wmem_max, as deploy/sotto-sysctl.conf does.'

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
export const ServerCapacity = MachineResources.extend({
  version: z.literal(1),
  maxPeople: z.int().min(0),
  /** How much of `SOCKET_BUFFER_BYTES` the system grants. */
  socketBufferBytes: z.int().min(0).optional(),
})
export type ServerCapacity = z.infer<typeof ServerCapacity>
