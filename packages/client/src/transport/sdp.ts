// mediasoup takes ICE and DTLS parameters, and WebRTC takes SDP. This converts them, for one data channel.
import type { DtlsFingerprint, IceProtocol, MediaAnswer } from '@sotto/protocol'

const attribute = (sdp: string, name: string): string =>
  new RegExp(`^a=${name}:(.*?)\r?$`, 'm').exec(sdp)?.[1] ?? ''

/**
 * RFC 8445, section 5.1.2.1, for a host candidate. A pair ranks by the lower of its two priorities, so any less would
 * put every direct route below a relay. TCP's type preference is Chrome's own.
 */
const priorityOf = (protocol: IceProtocol, index: number): number =>
  2 ** 24 * (protocol === 'udp' ? 126 : 90) + 2 ** 8 * (0xffff - index) + 255

export function fingerprintIn(offer: string): DtlsFingerprint {
  const [algorithm = '', value = ''] = attribute(offer, 'fingerprint').split(' ')
  return { algorithm: algorithm.toLowerCase() as DtlsFingerprint['algorithm'], value }
}

export function answerTo(
  offer: string,
  { iceUser, icePassword, fingerprint, candidates }: MediaAnswer,
): string {
  const mid = attribute(offer, 'mid')
  return [
    'v=0',
    'o=- 0 0 IN IP4 0.0.0.0',
    's=-',
    't=0 0',
    'a=ice-lite',
    `a=group:BUNDLE ${mid}`,
    'm=application 9 UDP/DTLS/SCTP webrtc-datachannel',
    'c=IN IP4 0.0.0.0',
    `a=mid:${mid}`,
    `a=ice-ufrag:${iceUser}`,
    `a=ice-pwd:${icePassword}`,
    `a=fingerprint:${fingerprint.algorithm} ${fingerprint.value}`,
    'a=setup:passive',
    'a=sctp-port:5000',
    'a=max-message-size:65536',
    ...candidates.map(
      ({ protocol, address, port }, i) =>
        `a=candidate:${i + 1} 1 ${protocol} ${priorityOf(protocol, i)} ${address} ${port} typ host${protocol === 'tcp' ? ' tcptype passive' : ''}`,
    ),
    'a=end-of-candidates',
    '',
  ].join('\r\n')
}
