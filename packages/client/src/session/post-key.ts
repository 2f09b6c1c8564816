import { SealingKey } from '../crypto/sealing-key.ts'

/** Every part of a room's post has this size, so that other rooms learn little of it. */
export const ROOM_POST_BYTES = 736

export const postKeyOf = (roomKey: Uint8Array): SealingKey => new SealingKey(roomKey, 'room post key')
