import { phrase, t } from '@sotto/protocol'

const FRAMED = phrase(
  'This page is inside another page, which could trick you into pressing its buttons. Open the link in a tab of its own.',
)
const PLAIN_HTTP = [
  phrase(
    'This page was opened over plain HTTP, where browsers give no microphone. Ask whoever invited you for a link that starts with https://.',
  ),
  phrase(
    'If you run this server: start it with --cert and --key, or with --self-signed on a local network, or put it behind a proxy that has HTTPS. On the server’s own machine, localhost works as it is.',
  ),
]

/** Why Sotto cannot run in this tab, if it cannot. Newlines separate paragraphs. */
export function whyUnsupported(): string | undefined {
  // A static host may send no header that forbids framing, and a meta tag cannot forbid it.
  if (window.top !== window.self) return t(FRAMED)
  if (!isSecureContext) return PLAIN_HTTP.map((paragraph) => t(paragraph)).join('\n')
  if (typeof AudioWorkletNode === 'undefined')
    return t(
      'This browser has no AudioWorklet, which Sotto needs for sound. A lockdown mode may have turned it off. Make an exception for this site, or use another browser.',
    )
  return undefined
}
