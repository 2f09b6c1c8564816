import { openEncoder } from '@sotto/client/testing'
import { loadPirClients } from '@sotto/he-wasm/member/lines'
import { LINE_SAMPLE_RATE, SWITCHBOARD_SETTINGS } from '@sotto/protocol'
import { type Actor, inviteFrom, memberOf, Simulation } from '../../simulation/simulation.ts'
import { amplitudeAt, toneSource } from '../../tones.ts'

// Loading takes real time, during which a simulation would run ahead, so it is done first.
await Promise.all([loadPirClients(), openEncoder()])

export const TONES = { Ada: 410, Ben: 670, Cleo: 950, Dev: 1490 }
export const linesOf = ({ participant }: Actor) => participant.view.lines

const linePackets = new WeakMap<Actor, { at: number; samples: Float32Array }[]>()

/** Every packet that an actor has played from their private line. */
export const heardOnLine = (actor: Actor) => linePackets.get(actor) ?? linePackets.set(actor, []).get(actor)

function recordLines(sim: Simulation) {
  sim.extraAudio = (actor) => ({
    lineSpeaker: (_, samples) => heardOnLine(actor).push({ at: sim.scheduler.now, samples }),
  })
}

export async function untilCallable(sim: Simulation, actors: Actor[]) {
  await sim.until(() => actors.every((actor) => linesOf(actor).service?.mailboxes === actors.length), 30_000)
  await sim.until(() =>
    actors.every(({ participant }) => participant.view.people.every((one) => one.callable)),
  )
  return actors
}

export async function meetingWithLines(sim: Simulation, names, method?) {
  recordLines(sim)
  const actors = await sim.meeting(names)
  actors[0].participant.host.setPrivateLines(true, method)
  return untilCallable(sim, actors)
}

export async function switchboard(sim: Simulation, names, method?, before = (_: number) => {}) {
  recordLines(sim)
  const host = sim.host(names[0], { ...SWITCHBOARD_SETTINGS })
  await sim.until(() => host.participant.view.phase === 'joined')
  host.participant.host.setWaitingRoom(false)
  host.participant.host.setPrivateLines(true, method)
  const actors = [host]
  for (const name of names.slice(1)) {
    before(actors.length)
    actors.push(sim.guest(name, inviteFrom(host)))
    await sim.run(50)
  }
  for (const actor of actors) actor.microphone = toneSource(TONES[actor.name], 0.2)
  return untilCallable(sim, actors)
}

export async function ring(sim: Simulation, caller: Actor, callee: Actor) {
  caller.participant.lines.call(memberOf(callee))
  await sim.until(() => linesOf(callee).incoming.some(({ name }) => name === caller.name))
}

export async function connect(sim: Simulation, caller: Actor, callee: Actor) {
  await ring(sim, caller, callee)
  callee.participant.lines.answer(memberOf(caller))
  await untilTalking(sim, caller, callee)
}

export async function untilTalking(sim: Simulation, ...ends: Actor[]) {
  await sim.until(() => ends.every((actor) => linesOf(actor).call.state === 'talking'))
  // The caller's audio starts only now.
  await sim.run(500)
}

/** The people whose tones each actor hears on their line during the next second. */
export async function voicesOnLines(sim: Simulation) {
  const since = sim.scheduler.now
  await sim.run(1000)
  const voicesOf = (actor: Actor) => {
    const packets = heardOnLine(actor).filter(({ at }) => at > since)
    const share = (hz) =>
      packets.filter(({ samples }) => amplitudeAt(hz, samples, LINE_SAMPLE_RATE) > 0.08).length
    return Object.keys(TONES)
      .filter((name) => share(TONES[name]) > 0.8 * packets.length)
      .join(' ')
  }
  return Object.fromEntries(sim.actors.map((actor) => [actor.name, voicesOf(actor)]))
}
