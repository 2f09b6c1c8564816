import { suiteOf } from '@sotto/he-wasm'
import { CAPACITY_PATH, ServerCapacity, type Settings } from '@sotto/protocol'

const PATIENCE_MS = 5000

/** Nothing if the server does not say. */
export async function fetchCapacity(appUrl: string): Promise<ServerCapacity | undefined> {
  try {
    const response = await fetch(new URL(CAPACITY_PATH, appUrl), { signal: AbortSignal.timeout(PATIENCE_MS) })
    return ServerCapacity.safeParse(await response.json()).data
  } catch {
    return undefined
  }
}

/** How many people one meeting can have. With no word from the server, only the encryption's noise bounds it. */
export function mostPeople(
  settings: Settings,
  roomSlots: number,
  server: ServerCapacity | undefined,
): number {
  const suite = suiteOf(settings)
  const circuit = { mutes: settings.muteMasks, roomSlots }
  if (!server) return suite.capacity(circuit)
  const microsPerTick = (server.microsPerSecond * settings.batchMs) / 1000
  return Math.floor(
    Math.min(server.maxPeople, suite.capacity(circuit), microsPerTick / suite.workMicros(circuit)),
  )
}
