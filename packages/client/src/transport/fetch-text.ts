import { LIMITS } from '@sotto/protocol'

const TIMEOUT_MS = 4000

export interface Fetched {
  status: number
  contentType: string
  /** Undefined if the body is longer than `LIMITS.jsonBytes`. */
  text: string | undefined
}

/** Fetches a small file. Returns undefined if no answer comes, or if the browser withholds it. */
export async function fetchText(url: URL, init?: RequestInit): Promise<Fetched | undefined> {
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS)
    const { status, headers, body } = await fetch(url, { cache: 'no-cache', signal, ...init })
    return {
      status,
      contentType: headers.get('content-type') ?? '',
      text: body ? await readBounded(body) : '',
    }
  } catch {
    return undefined
  }
}

async function readBounded(body: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<string | undefined> {
  const reader = body.getReader()
  const chunks: Uint8Array<ArrayBuffer>[] = []
  for (let bytes = 0; bytes <= LIMITS.jsonBytes;) {
    const { done, value } = await reader.read()
    if (done) return new Blob(chunks).text()
    chunks.push(value)
    bytes += value.length
  }
  await reader.cancel()
  return undefined
}
