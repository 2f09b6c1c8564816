import { PollParticipant } from '@sotto/client/testing'
import { patch } from '../../testbed/patch.ts'
import { expect, test } from '../support/fixtures.ts'
import { botsVote, pollIn } from './poll-screen.ts'

test('a screen names a teller who lies, and says when a poll has no quorum or no result @long', async ({
  botHosts: { ada, ben, link },
  silentGuests,
}) => {
  const bots = [ada.participant, ...(await silentGuests(['Cleo', 'Dev', 'Eli'], link))]
  await ben.walkIn(link)
  await ada.participant.until(({ people }) => people.length === 5)
  const { host, view } = ada.participant
  const everyone = view.people.map(({ member }) => member)
  const start = (text, plan) =>
    host.startPoll({ question: { kind: 'motion', text }, voters: everyone, trustees: everyone, ...plan })

  const restore = patch(PollParticipant.prototype, 'post', (post, statement, ...rest) => {
    const lies = statement.type === 'totals' && statement.index === 1
    return post(
      lies ? { ...statement, body: statement.body.with(0, statement.body[0] ^ 1) } : statement,
      ...rest,
    )
  })
  try {
    start('Strike?', { rule: { quorum: 6 } })
    await ben.button('Show the poll').click()
    await botsVote('Strike?', bots, [0, 0, 1])
    host.closePoll()
    await expect(pollIn(ben).getByText('No quorum', { exact: true })).toBeVisible()
    await expect(pollIn(ben)).toContainText('5 were present, and the quorum is 6')
    await expect(pollIn(ben)).toContainText(
      new RegExp(`The teller .?${view.people[1].name}.? gave a false sum`),
    )
  } finally {
    restore()
  }

  await ada.participant.until(({ polls }) => polls[0].record)
  start('Again?')
  await botsVote('Again?', bots, [0, 1])
  host.closePoll()
  await expect(pollIn(ben)).toContainText('Fewer than three people voted')
  await ben.expectAccessible()
})
