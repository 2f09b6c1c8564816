import { SimulatedCluster } from '../../simulation/simulated-cluster.ts'
import { type Actor, inviteFrom, Simulation } from '../../simulation/simulation.ts'

/**
 * Starts a meeting on `count` nodes. `seating` maps each name to its node's index, and the first is the host.
 */
export async function meetingOn(count, seating, settings, options) {
  const sim = new Simulation({ recordTraffic: false })
  const cluster = new SimulatedCluster(sim, count, options)
  await sim.run(50)
  const actors = []
  for (const [name, node] of Object.entries(seating)) {
    cluster.entry = node
    actors.push(actors.length === 0 ? sim.host(name, settings) : sim.guest(name, inviteFrom(actors[0])))
    actors[0].participant.host.setWaitingRoom(false)
  }
  await untilAllHaveSound(sim, actors)
  return { sim, cluster, actors }
}

export async function untilAllHaveSound(sim: Simulation, actors: Actor[]) {
  await sim.until(() =>
    actors.every(({ participant: { view } }) => view.sound === 'on' && view.phase === 'joined'),
  )
  await sim.run(800)
}

export const untilHeard = (sim: Simulation, expected) => {
  const since = {}
  return sim.until(() =>
    Object.entries(expected).every(([name, voices]) => {
      const last = sim.actors.find((actor) => actor.name === name).heard.at(-1)
      if (last.at < sim.scheduler.now - 100 || last.voices.toSorted().join(' ') !== voices)
        since[name] = sim.scheduler.now
      return sim.scheduler.now - (since[name] ??= sim.scheduler.now) >= 300
    }),
  )
}
