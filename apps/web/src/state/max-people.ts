import { maxPeopleOn, suiteOf } from '@sotto/he-wasm'
import type { ServerCapacity, Settings } from '@sotto/protocol'

/** How many people one meeting can have. Without the server's figures, only ciphertext noise limits it. */
export function maxPeople(settings: Settings, roomSlots: number, server: ServerCapacity | undefined): number {
  const suite = suiteOf(settings)
  const circuit = { mutes: settings.muteMasks, roomSlots }
  if (!server) return suite.capacity(circuit)
  return Math.min(server.maxPeople, suite.capacity(circuit), maxPeopleOn(server, settings, roomSlots) || 0)
}
