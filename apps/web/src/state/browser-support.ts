/** The smallest module with a SIMD instruction: one function that returns `i8x16.splat(0)`. */
// prettier-ignore
const SIMD_PROBE = Uint8Array.of(
  0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11,
)

/** One function with an empty `try_table`. node-seal is built with that kind of exception handling. */
// prettier-ignore
const EXCEPTIONS_PROBE = Uint8Array.of(
  0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 10, 8, 1, 6, 0, 31, 64, 0, 11, 11,
)

const UPDATE = 'Use a current version of Chrome, Edge, Firefox or Safari.'
const FRAMED =
  'This page is inside another page, which could trick you into pressing its buttons. Open the link in a tab of its own.'
const PLAIN_HTTP = [
  'This page was opened over plain HTTP, where browsers give no microphone. Ask whoever invited you for a link that starts with https://.',
  'If you run this server: start it with --cert and --key, or with --self-signed on a local network, or put it behind a proxy that has HTTPS. On the server’s own machine, localhost works as it is.',
].join('\n')

/** Why Sotto cannot run in this tab, if it cannot. Newlines separate paragraphs. */
export function whyUnsupported(): string | undefined {
  // A static host may send no header that forbids framing, and a meta tag cannot forbid it.
  if (window.top !== window.self) return FRAMED
  if (!isSecureContext) return PLAIN_HTTP
  if (typeof WebAssembly === 'undefined' || !WebAssembly.validate(SIMD_PROBE)) {
    return `This browser has no WebAssembly SIMD, which Sotto needs to encrypt your voice. ${UPDATE} A lockdown mode may also have turned it off.`
  }
  if (!WebAssembly.validate(EXCEPTIONS_PROBE))
    return `This browser’s WebAssembly is too old for the library that encrypts your voice. ${UPDATE}`
  if (typeof RTCPeerConnection === 'undefined')
    return `This browser has no WebRTC, or an extension blocks it. ${UPDATE}`
  if (typeof AudioWorkletNode === 'undefined') return `This browser has no AudioWorklet. ${UPDATE}`
  return undefined
}

/** Advice for Firefox with a server on this machine, where missing sound is unlikely to be a firewall. */
export function loopbackAdvice(): string | undefined {
  const local = ['localhost', '127.0.0.1', '[::1]'].includes(location.hostname)
  if (!local || !navigator.userAgent.includes('Firefox/')) return undefined
  return 'Firefox does not send sound to a server on localhost. Turn on media.peerconnection.ice.loopback in about:config and allow the microphone, or use another browser.'
}
