// This feature's part of the package's testing entry.
export { safetyCodeFor } from './contact.ts'
export { DialCipher } from './dial-cipher.ts'
export { openEncoder } from './media/opus.ts'
export { opusBitrateOf } from './media/packet.ts'
export { PirClientCache } from './media/pir-client-cache.ts'
