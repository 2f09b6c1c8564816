import { PollParticipant } from '@sotto/client/testing'
import { type Actor, inviteFrom, type Simulation } from '../../simulation/simulation.ts'
import { patchForTest, plaintextSimulation } from '../helpers.ts'

export const FIVE = ['Ada', 'Ben', 'Cleo', 'Dev', 'Eli']
export const FOUR = FIVE.slice(0, 4)
export const MOTION = { kind: 'motion', text: 'Shall we accept the offer?' }

export const pollOf = ({ participant }: Actor) => participant.view.polls.at(-1)
export const isOver = (actor: Actor) => ['result', 'failed'].includes(pollOf(actor)?.stage)

/** Everyone whom a poll's view names, and for what. */
export const namedIn = ({ roll, trustees }) =>
  [...roll, ...trustees].flatMap(({ name, leftOut, fault }) =>
    (leftOut ?? fault) ? `${name} ${leftOut ?? fault}` : [],
  )

/** People with no sound, which polls do not need. The first is the host. */
export async function meeting(names = FIVE, limits = {}) {
  const sim = plaintextSimulation({ limits })
  const actors = [sim.host(names[0], { muteMasks: false }, undefined, { deaf: true })]
  const host = actors[0].participant
  await sim.until(() => host.view.phase === 'joined')
  host.host.setWaitingRoom(false)
  for (const name of names.slice(1)) {
    actors.push(sim.guest(name, inviteFrom(actors[0]), { deaf: true }))
    await sim.until(() => host.view.people.length === actors.length)
  }
  await sim.until(() => actors.every(({ participant }) => participant.view.phase === 'joined'))
  return [sim, actors] as const
}

export async function begin(sim: Simulation, actors: Actor[], votes, plan = {}) {
  actors[0].participant.host.startPoll({ question: MOTION, ...plan })
  const { id } = pollOf(actors[0])
  await sim.until(() => actors.every((actor) => pollOf(actor)?.id === id && pollOf(actor).stage === 'voting'))
  votes.forEach((vote, i) => vote !== undefined && actors[i].participant.vote(vote))
}

export async function close(sim: Simulation, actors: Actor[], limitMs = 40_000) {
  actors[0].participant.host.closePoll()
  await sim.until(() => actors.every(isOver), limitMs)
  await sim.run(600)
  return pollOf(actors[0])
}

/**
 * Alters clients. `alter` sees each post before it is signed, and returns what
 * to post in its place: undefined for the same, or a list of changes to it. It can post more through `poll`.
 */
export function alterPosts(alter: (post, extras: { attachments; poll; signer }) => object[] | void) {
  return patchForTest(PollParticipant.prototype, 'post', function (post, unsigned, signer, attachments = []) {
    const changes = alter(unsigned, { attachments, poll: this, signer }) ?? [{}]
    const posted = changes.map(({ attachments: others = attachments, ...change }) =>
      post({ ...unsigned, ...change }, signer, others),
    )
    return posted[0] ?? { ...unsigned, signature: new Uint8Array(64) }
  })
}

/** All that anyone posts from now on. `count` gives the number of authors of one type. */
export function watchPosts() {
  const posts = []
  alterPosts((post) => void posts.push(post))
  return {
    posts,
    count: (type) => new Set(posts.filter((post) => post.type === type).map(({ index }) => index)).size,
  }
}
