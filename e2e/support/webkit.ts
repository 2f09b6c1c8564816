// Playwright drives only its own build of WebKit, so this speaks WebDriver to the system's.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { expect } from '@playwright/test'
import { freePort } from './servers.ts'

/** Returns a page with `goto` and `evaluate`. All that it starts stops with the stack. */
export async function openWebKitPage(stack: AsyncDisposableStack, env: NodeJS.ProcessEnv) {
  function start(program, args, options) {
    const child = spawn(program, args, options)
    const exited = once(child, 'exit')
    stack.defer(() => (child.kill(), exited))
    return child
  }
  const xvfb = start('Xvfb', ['-displayfd', '1', '-screen', '0', '1280x900x24', '-nolisten', 'tcp'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  })
  const display = `:${String((await once(xvfb.stdout, 'data'))[0]).trim()}`
  const port = await freePort()
  start('WebKitWebDriver', [`--port=${port}`], {
    // WebKitGTK takes C.UTF-8 for a language, and all of `Intl` then throws.
    env: { ...env, LC_ALL: 'C', DISPLAY: display, WEBKIT_DISABLE_COMPOSITING_MODE: '1' },
    stdio: 'ignore',
  })

  async function command(method, path, body?) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    })
    const { value } = await response.json()
    if (!response.ok) throw new Error(`${value.error}: ${value.message}`)
    return value
  }
  await expect(() => command('GET', '/status')).toPass({ intervals: [100] })
  const session = `/session/${(await command('POST', '/session', { capabilities: {} })).sessionId}`
  stack.defer(() => command('DELETE', session))
  return {
    goto: (url) => command('POST', `${session}/url`, { url }),
    evaluate: (script, ...args) =>
      command('POST', `${session}/execute/sync`, { script: `return (${script})(...arguments)`, args }),
  }
}
