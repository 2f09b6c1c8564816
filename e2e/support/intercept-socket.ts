import { decodeMessage, encodeMessage, ServerMessage } from '@sotto/protocol'
import type { BrowserTab } from './browser-tab.ts'

/**
 * Intercepts a tab's WebSockets. While `down` is set, none opens. `passes` decides which of the server's
 * messages get through.
 */
export async function interceptSocket({ page }: BrowserTab) {
  const sockets = []
  const control = {
    down: false,
    passes: (_: ServerMessage) => true,
    /** Delivers a message as if the server had sent it. */
    inject: (message: ServerMessage) => sockets.at(-1).tab.send(Buffer.from(encodeMessage(message))),
    async cut() {
      control.down = true
      for (const { tab, server } of sockets.splice(0)) await Promise.all([tab.close(), server.close()])
    },
  }
  await page.routeWebSocket(/./, (tab) => {
    if (control.down) return tab.close()
    const server = tab.connectToServer()
    server.onMessage((bytes) => control.passes(decodeMessage(ServerMessage, bytes)) && tab.send(bytes))
    sockets.push({ tab, server })
  })
  return control
}
