import { readFile } from 'node:fs/promises'
import type { Participant, Vote } from '@sotto/client'
import type { BrowserTab } from '../support/browser-tab.ts'

export const pollIn = ({ page }: BrowserTab) => page.getByRole('article').first()

export const resultIn = (tab: BrowserTab) =>
  pollIn(tab).getByRole('table', { name: 'Result' }).getByRole('row')

export async function downloaded(tab: BrowserTab, button: string) {
  const [download] = await Promise.all([
    tab.page.waitForEvent('download'),
    tab.button(button).first().click(),
  ])
  return readFile(await download.path(), 'utf8')
}

/** Has each bot vote in the poll with this question, once it is open. */
export async function botsVote(question: string, bots: Participant[], votes: Vote[]) {
  for (const [i, vote] of votes.entries()) {
    await bots[i].until(
      ({ polls }) => polls.at(-1)?.question.text === question && polls.at(-1).stage === 'voting',
    )
    bots[i].vote(vote)
  }
}
