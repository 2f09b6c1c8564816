import { once } from 'node:events'
import { readFile, stat } from 'node:fs/promises'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { extname, join } from 'node:path'

const TYPES: Record<string, string> = {
  '.css': 'text/css',
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.json': 'application/json',
  '.svg': 'image/svg+xml',
}

export interface StaticHost {
  origin: string
  close(): void
}

/** The simplest web server, on loopback: no rewrites, none of Sotto's headers, and no type for `.wasm`. */
export async function openStaticHost(root: string): Promise<StaticHost> {
  const server = createServer((request, response) => void answer(root, request, response))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  }
}

async function answer(root: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { pathname, search } = new URL(request.url!, 'http://localhost')
  const path = join(root, pathname.replace(/\/$/, '/index.html'))
  const found = await stat(path).catch(() => undefined)
  if (!found) return void response.writeHead(404).end()
  if (found.isDirectory()) return void response.writeHead(301, { location: `${pathname}/${search}` }).end()
  const type = TYPES[extname(path)] ?? 'application/octet-stream'
  response.writeHead(200, { 'content-type': type }).end(await readFile(path))
}
