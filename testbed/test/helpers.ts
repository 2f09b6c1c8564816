import { encodeMessage } from '@sotto/protocol'
import { onTestFinished, vi } from 'vitest'
import { AudioController } from '../../packages/client/src/media/audio-controller.ts'
import { kindOf, messageIn } from '../simulation/packets.ts'
import { PLAINTEXT_SUITE } from '../simulation/plaintext-suite.ts'
import { memberOf, Simulation, type SimulationOptions } from '../simulation/simulation.ts'

/** For tests of the session, which the homomorphic arithmetic would only slow. */
export const plaintextSimulation = (options: SimulationOptions = {}) =>
  new Simulation({ cryptography: PLAINTEXT_SUITE, ...options })

/** Alters every client to keep its microphone open, whatever the host says. Only the masks then stop anyone. */
export function ignoreMutes() {
  // oxlint-disable-next-line typescript/unbound-method
  const { setMicrophone: speak } = AudioController.prototype
  const spy = vi.spyOn(AudioController.prototype, 'setMicrophone').mockImplementation(function (member) {
    speak.call(this, member, false)
  })
  onTestFinished(() => spy.mockRestore())
}

/** Waits until the mixer has done all that the host asked for, and the sound in flight has been heard. */
export async function settle(sim, host) {
  await sim.until(() => {
    const { people, host: console } = host.participant.view
    const { state, speakingToAll } = console.rooms
    return (
      !state.endsWith('ing') &&
      !speakingToAll.endsWith('ing') &&
      people.every((person) => person.silenced === person.hostMuted)
    )
  })
  await sim.run(700)
}

export async function endingOf(sim, { participant }) {
  await sim.until(() => participant.view.ending)
  return participant.view.ending.reason
}

/** The ticks since `from` in which a listener did not hear a voice. */
export function gapsIn(listener, voice, from = 0) {
  const heard = listener.heard.slice(from)
  return heard.at(-1).tick - heard[0].tick + 1 - heard.filter(({ voices }) => voices.includes(voice)).length
}

/** Makes co-hosts, and waits until they have the ledger. */
export async function appoint(sim, host, ...actors) {
  for (const actor of actors) host.participant.host.appoint(memberOf(actor))
  await sim.until(() => actors.every(({ participant }) => participant.guestRecord.ledger))
}

/** Waits until an actor leads, and its first epoch is in force. */
export async function takesOver(sim, { participant }) {
  const { epoch } = participant.view
  await sim.until(() => participant.host, 20_000)
  await sim.until(() => participant.view.epoch > epoch && !participant.view.changingKeys)
  await sim.run(700)
}

/** Opens a room for each group. */
export async function openRooms(sim, host, ...groups) {
  const console = host.participant.host
  for (const group of groups) {
    const room = console.addRoom()
    for (const actor of group) console.move(memberOf(actor), room)
  }
  console.openRooms()
  await settle(sim, host)
}

/** Watches a method for the length of one test. */
export function spyOn(...target) {
  const spy = vi.spyOn(...target)
  onTestFinished(() => spy.mockRestore())
  return spy
}

/** Plays a server that cheats on one actor's network. Each rule gives the messages that arrive in place of one of its kind. */
export function cheat({ network }, rules) {
  network.tamper = (packet) => {
    const rule = rules[kindOf(packet)]
    if (!rule) return [packet.bytes]
    return rule(messageIn(packet) ?? packet.bytes).map((sent) => (sent.type ? encodeMessage(sent) : sent))
  }
}

/** As when a device loses its network. Gives a function that brings it back. */
export function unplug({ network }) {
  network.offline = true
  network.cut()
  return () => (network.offline = false)
}

export const namesSeenBy = ({ participant }) => participant.view.people.map(({ name }) => name)
