import { AudioController } from '@sotto/client/testing'
import { ClientMessage, encodeMessage, ServerMessage } from '@sotto/protocol'
import { onTestFinished } from 'vitest'
import { patch } from '../patch.ts'
import { kindOf, messageIn, type PacketKind } from '../simulation/packets.ts'
import { PLAINTEXT_SUITE } from '../simulation/plaintext-suite.ts'
import {
  type Actor,
  inviteFrom,
  memberOf,
  Simulation,
  type SimulationOptions,
} from '../simulation/simulation.ts'

/** For tests of the session, which the homomorphic arithmetic would only slow down. */
export const plaintextSimulation = (options: SimulationOptions = {}) =>
  new Simulation({ cryptography: PLAINTEXT_SUITE, ...options })

/** Replaces a method until the test ends. The replacement is given the original as its first argument. */
export const patchForTest: typeof patch = (prototype, name, altered) => {
  const undo = patch(prototype, name, altered)
  onTestFinished(undo)
  return undo
}

/** Alters every client to keep its microphone open, whatever the host says. Only the masks then silence anyone. */
export function ignoreMutes() {
  patchForTest(AudioController.prototype, 'setMicrophone', (setMicrophone, { member, audibility }) =>
    setMicrophone({ member, muted: false, audibility: audibility === 'nobody' ? 'room' : audibility }),
  )
}

/** Waits until the mixer has done all that the leader asked for, and the sound in flight has been heard. */
export async function settle(sim: Simulation, leader: Actor) {
  await sim.until(() => {
    const { people, host } = leader.participant.view
    const { state, speakingToAll } = host.rooms
    return (
      !state.endsWith('ing') &&
      !speakingToAll.endsWith('ing') &&
      people.every((person) => person.silenced === person.hostMuted)
    )
  })
  await sim.run(700)
}

/** Waits until an actor's visit has ended, and returns the reason. */
export async function endingOf(sim: Simulation, { participant }: Actor) {
  await sim.until(() => participant.view.ending)
  return participant.view.ending.reason
}

/** Counts the ticks in which a listener did not hear a voice, from their frame number `from` on. */
export function gapsIn(listener: Actor, voice: string, from = 0) {
  const heard = listener.heard.slice(from)
  return heard.at(-1).tick - heard[0].tick + 1 - heard.filter(({ voices }) => voices.includes(voice)).length
}

/** Everyone sends zeros from the news of a removal until the new keys are in use. That takes at most this many ticks. */
export const REMOVAL_GAP = 20

export const namesSeenBy = ({ participant }: Actor) => participant.view.people.map(({ name }) => name)

/** The packets of one kind that have passed between the server and an actor. */
export const packetsOf = (sim: Simulation, actor: Actor, kind: PacketKind) =>
  sim.traffic.filter((packet) => packet.actor === actor && kindOf(packet) === kind)

/** Waits for a guest's knock, admits them, and waits until they have sound. */
export async function admit(sim: Simulation, { participant }: Actor, guest: Actor) {
  await sim.until(() => participant.view.host.waiting.length > 0)
  participant.host.admitAll()
  await sim.until(() => guest.participant.view.sound === 'on')
}

/** Makes co-hosts, and waits until they have a copy of the leader state. */
export async function appoint(sim: Simulation, host: Actor, ...actors: Actor[]) {
  for (const actor of actors) host.participant.host.appoint(memberOf(actor))
  await sim.until(() => actors.every(({ participant }) => participant.guestRecord.ledger))
}

/** Waits until an actor leads, and their first epoch is in force. */
export async function takesOver(sim: Simulation, { participant }: Actor) {
  const { epoch } = participant.view
  await sim.until(() => participant.host, 20_000)
  await sim.until(() => participant.view.epoch > epoch && !participant.view.changingKeys)
  await sim.run(700)
}

/** The host appoints a co-host and leaves, and the co-host takes over. */
export async function leaveToCoHost(sim: Simulation, host: Actor, coHost: Actor) {
  await appoint(sim, host, coHost)
  host.participant.leave()
  await takesOver(sim, coHost)
}

/** Starts a meeting of Ada, Ben and others, with Ben as co-host. Actors are keyed by lower-case name. */
export async function meetingWithCoHost<Name extends string = never>(...others: Name[]) {
  const sim = plaintextSimulation()
  const actors = await sim.meeting(['Ada', 'Ben', ...others])
  await appoint(sim, actors[0], actors[1])
  const byName = Object.fromEntries(actors.map((actor) => [actor.name.toLowerCase(), actor]))
  return { sim, invite: inviteFrom(actors[0]), ...(byName as Record<'ada' | 'ben' | Lowercase<Name>, Actor>) }
}

/** The same meeting, after Ada has left and Ben has taken over. */
export async function meetingLedByCoHost<Name extends string = never>(...others: Name[]) {
  const meeting = await meetingWithCoHost(...others)
  meeting.ada.participant.leave()
  await takesOver(meeting.sim, meeting.ben)
  return meeting
}

/** Opens a breakout room for each group. */
export async function openRooms(sim: Simulation, leader: Actor, ...groups: Actor[][]) {
  const { host } = leader.participant
  for (const group of groups) {
    const room = host.addRoom()
    for (const actor of group) host.move(memberOf(actor), room)
  }
  host.openRooms()
  await settle(sim, leader)
}

/**
 * Plays a cheating server, or an altered client, on one actor's connection. Each rule is given a message of its kind,
 * or the bytes of a frame, and returns the messages or bytes that arrive instead. It replaces any earlier rules.
 */
export function intercept({ network }: Actor, rules: Partial<Record<PacketKind, (message) => object[]>>) {
  network.tamper = (packet) => {
    const rule = rules[kindOf(packet)]
    if (!rule) return [packet.bytes]
    const schema = packet.direction === 'up' ? ClientMessage : ServerMessage
    return rule(messageIn(packet) ?? packet.bytes).map((sent) => {
      if (sent instanceof Uint8Array) return sent
      // A malformed message would be dropped at once, and the test would pass without testing anything.
      schema.parse(sent)
      return encodeMessage(sent)
    })
  }
}

/** Takes a device off the network. Returns a function that brings it back. */
export function unplug({ network }: Actor) {
  network.offline = true
  network.cut()
  return () => (network.offline = false)
}
