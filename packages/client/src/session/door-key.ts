import type { Invite } from '@sotto/protocol'
import { SealingKey } from '../crypto/sealing-key.ts'

/** Seals what the leader tells the waiting room. Whoever has the link can derive it, and the server cannot. */
export const doorNoticeKeyOf = ({ meeting, secret }: Pick<Invite, 'meeting' | 'secret'>): SealingKey =>
  new SealingKey(secret, 'door notice key', meeting)
