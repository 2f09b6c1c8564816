import { mkdir, writeFile } from 'node:fs/promises'
import { openStaticHost, type StaticHost } from '../testbed/network/static-host.ts'
import { expect, test as base } from './support/fixtures.ts'

const test = base.extend<{
  site: StaticHost & { root: string; publish: (mixerUrl: string) => Promise<string> }
}>({
  /** A plain static host. `publish` exports the app to a sub-path of it, and returns the app's address. */
  site: async ({ sotto }, provide, info) => {
    const root = info.outputPath('site')
    await mkdir(root)
    const host = await openStaticHost(root)
    async function publish(mixerUrl) {
      expect(await sotto('export-web', `${root}/union/meet`, '--mixer', mixerUrl).exited).toBe(0)
      return `${host.origin}/union/meet/`
    }
    await provide({ ...host, root, publish })
    host.close()
  },
})

test('a meeting works with the app on a static host of another origin, and a bot joins by the same link @long', async ({
  site,
  serve,
  openTab,
  admitBot,
}) => {
  const mixer = await serve(
    0,
    '--allow-origin',
    site.origin,
    '--max-load-percent',
    '1000',
    '--max-people',
    '7',
  )
  const appUrl = await site.publish(mixer.url)
  const [ada, ben] = [await openTab('Ada'), await openTab('Ben')]
  const [fromMixer, missing] = [new Set(), []]
  for (const { page } of [ada, ben]) {
    page.on('request', (request) => request.url().startsWith(site.origin) || fromMixer.add(request.url()))
    page.on('response', (response) => response.status() >= 400 && missing.push(response.url()))
  }

  const link = await ada.host(appUrl, async (page) => {
    await page.getByText('Advanced').click()
    await expect(page.getByText('This server can carry about 7 people')).toBeVisible()
  })
  expect(link).toMatch(`${appUrl}join#`)
  const cleo = await admitBot('Cleo', link, ada)
  await ben.enter(link, ada)
  await Promise.all([cleo.hears('Ada', 'Ben'), ben.hears('Ada', 'Cleo')])
  expect({ fromMixer: [...fromMixer], missing }).toEqual({ fromMixer: [`${mixer.url}capacity`], missing: [] })

  await ben.button('Leave').click()
  await ben.button('Back to the start').click()
  await expect(ben.page).toHaveURL(appUrl)
})

test('an exported app names the flag that its mixer lacks, connects nowhere else, and refuses to run in an iframe', async ({
  site,
  server,
  page,
}) => {
  const appUrl = await site.publish(server.url)
  await page.goto(appUrl)
  await page.getByRole('button', { name: 'New meeting' }).click()
  await page.getByLabel('Your name').fill('Ada')
  await page.getByRole('button', { name: 'Join' }).click()
  await expect(page.getByRole('alert')).toContainText(`--allow-origin ${site.origin}`)
  await server.close()
  await page.reload()
  await expect(page.getByRole('alert')).toContainText(`The mixer at ${server.url} could not be reached`)

  const reaches = (url) =>
    page.evaluate((to) => fetch(to, { mode: 'no-cors' }).then(Boolean, () => false), url)
  const otherOrigin = site.origin.replace('127.0.0.1', 'localhost')
  expect([await reaches(appUrl), await reaches(`${otherOrigin}/union/meet/`)]).toEqual([true, false])

  await writeFile(`${site.root}/index.html`, `<iframe src="${appUrl}"></iframe>`)
  await page.goto(otherOrigin)
  await expect(page.frameLocator('iframe').getByRole('alert')).toContainText('inside another page')
  await expect(page.frameLocator('iframe').getByRole('button')).toHaveCount(0)
})
