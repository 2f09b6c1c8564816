import { join } from 'node:path'
import type { BrowserTab } from '../support/browser-tab.ts'
import { test as base } from '../support/fixtures.ts'
import { UserMachine } from './user-machine.ts'

const perWorker = (provider) => [provider, { scope: 'worker', timeout: 900_000 }]

export const test = base.extend<
  { stopsWhatItStarted: void; threeTabsMeet: (url: string) => Promise<{ host: BrowserTab; link: string }> },
  { machine: UserMachine; tarball: string; project: string }
>({
  // oxlint-disable-next-line no-empty-pattern
  machine: perWorker(async ({}, provide) => {
    const machine = new UserMachine()
    await provide(machine)
    machine.remove()
  }),

  /** The result of `npm pack` in a clone that has nothing installed. */
  tarball: perWorker(async ({ machine }, provide) => {
    const clone = await machine.copyOfCheckout('clone')
    const { stdout } = await machine.succeed(clone, ['npm', 'pack'])
    await provide(join(clone, stdout.trim().split('\n').at(-1)))
  }),

  /** A folder that was empty until the tarball was installed there. */
  project: perWorker(async ({ machine, tarball }, provide) => {
    const project = machine.folder('from-tarball')
    await machine.succeed(project, ['npm', 'install', tarball])
    await provide(project)
  }),

  stopsWhatItStarted: [
    async ({ machine }, provide) => {
      await provide()
      await machine.stopAll()
    },
    { auto: true },
  ],

  threeTabsMeet: ({ openTab }, provide) =>
    provide(async (url) => {
      const [ada, ben, cleo] = [await openTab('Ada'), await openTab('Ben'), await openTab('Cleo')]
      const link = await ada.host(url)
      await ben.enter(link, ada)
      await cleo.enter(link, ada)
      await ada.hears('Ben', 'Cleo')
      await ben.hears('Ada', 'Cleo')
      await cleo.hears('Ada', 'Ben')
      await Promise.all([ben.page.close(), cleo.page.close()])
      return { host: ada, link }
    }),
})
