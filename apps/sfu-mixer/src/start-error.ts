/** A failure to start, with a message that tells the operator how to mend it. */
export class StartError extends Error {}

/** Turns a failure to listen into advice. `flag` is the CLI flag that chooses the port. */
export function explainListening(error: unknown, port: string, host: string, flag = '--port'): unknown {
  if (error instanceof StartError) return error
  const text = String(error)
  if (/EADDRINUSE|already in use/i.test(text))
    return new StartError(`${port} is already in use. Stop what is using it, or choose another with ${flag}.`)
  if (/EADDRNOTAVAIL|ENOTFOUND|EAI_AGAIN|address not available/.test(text)) return notLocalAddress(host)
  if (/EAFNOSUPPORT|address family not supported/.test(text))
    return new StartError('This machine has no IPv6. Listen on 0.0.0.0, and announce no IPv6 address.')
  if (/listen EACCES|bind.*permission denied/.test(text))
    return new StartError(
      `Only root may use ${port}. Choose one above 1023 with ${flag}, or grant CAP_NET_BIND_SERVICE.`,
    )
  if (/spawn .*(ENOENT|EACCES)/.test(text))
    return new StartError(
      'The mediasoup worker is missing or cannot run. Run `sotto prepare`, or set MEDIASOUP_WORKER_BIN.',
    )
  return error
}

export function notLocalAddress(host: string): StartError {
  return new StartError(
    `${host} is not an address of this machine. Behind a NAT, listen on 0.0.0.0 and give the public address to --announce.`,
  )
}
