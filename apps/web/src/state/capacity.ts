import { suiteOf } from '@sotto/he-wasm'
import { peopleOn } from '@sotto/he-wasm/cost'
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
  return Math.min(server.maxPeople, suite.capacity(circuit), peopleOn(server, settings, roomSlots) || 0)
}
