import type { Person } from '@sotto/client'
import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'

export function rosterEntryOf({ screen }: SimulatedTab, person: SimulatedPerson): Person | undefined {
  return screen.people.find(({ name }) => person.goesBy(name))
}

/** Whether a screen warns that this person, who has left, may still hold the key. */
export function warnsOf({ screen }: SimulatedTab, person: SimulatedPerson): boolean {
  const { count, names } = screen.absentKeyHolders
  return screen.changingKeys || count > names.length || names.some((name) => person.goesBy(name))
}

export function hasFailedOrders({ screen }: SimulatedTab): boolean {
  return screen.orders.some(({ state }) => state === 'failed')
}
