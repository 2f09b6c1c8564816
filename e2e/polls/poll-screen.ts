import type { Participant, Vote } from '@sotto/client'
import type { BrowserTab } from '../support/browser-tab.ts'

export const pollIn = ({ page }: BrowserTab) => page.locator('article:not(.stage *)').first()

export const resultIn = (tab: BrowserTab) =>
  pollIn(tab).getByRole('table', { name: 'Result' }).getByRole('row')

/** Has each bot vote in the poll with this question, once it is open. */
export async function botsVote(question: string, bots: Participant[], votes: Vote[]) {
  for (const [i, vote] of votes.entries()) {
    await bots[i].until(
      ({ polls }) => polls.at(-1)?.question.text === question && polls.at(-1).stage === 'voting',
    )
    bots[i].vote(vote)
  }
}
