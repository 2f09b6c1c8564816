import { RTCPeerConnection as NodePeerConnection } from 'node-datachannel/polyfill'

/** node-datachannel's `RTCPeerConnection`, adapted to take the ICE servers that a browser would. */
class PeerConnection extends NodePeerConnection {
  constructor(configuration: RTCConfiguration = {}) {
    const iceServers = (configuration.iceServers ?? []).flatMap(usable)
    super({ ...configuration, iceServers } as ConstructorParameters<typeof NodePeerConnection>[0])
  }
}

export const BotPeerConnection = PeerConnection as unknown as typeof RTCPeerConnection

/** node-datachannel reaches TURN only by UDP, and puts the credentials into a URL without escaping them. */
function usable({ urls, username = '', credential = '' }: RTCIceServer): RTCIceServer[] {
  const byUdp = [urls].flat().filter((url) => /^turn:[^?]*(\?transport=udp)?$/i.test(url))
  if (byUdp.length === 0) return []
  return [{ urls: byUdp, username: encodeURIComponent(username), credential: encodeURIComponent(credential) }]
}
