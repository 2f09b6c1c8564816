import { LIMITS } from '@sotto/protocol'

const PATIENCE_MS = 4000

export interface Fetched {
  status: number
  contentType: string
  /** Nothing if it is longer than the limit. */
  text: string | undefined
}

/** Fetches a small file. Gives nothing if no answer comes, or if the browser withholds it. */
export async function fetchText(url: URL, init?: RequestInit): Promise<Fetched | undefined> {
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS)
    const { status, headers, body } = await fetch(url, { cache: 'no-cache', signal, ...init })
    return { status, contentType: headers.get('content-type') ?? '', text: body ? await read(body) : '' }
  } catch {
    return undefined
  }
}

async function read(body: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<string | undefined> {
  const reader = body.getReader()
  const pieces: Uint8Array<ArrayBuffer>[] = []
  for (let bytes = 0; bytes <= LIMITS.jsonBytes;) {
    const { done, value } = await reader.read()
    if (done) return new Blob(pieces).text()
    pieces.push(value)
    bytes += value.length
  }
  await reader.cancel()
  return undefined
}
