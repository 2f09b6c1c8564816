import type { Target } from '../fuzzer.ts'
import { CHAT_TARGETS } from './chat.ts'
import { CIPHERTEXT_TARGETS } from './ciphertexts.ts'
import { CLASSIC_TARGETS } from './classic.ts'
import { ELGAMAL_TARGETS } from './elgamal.ts'
import { HUB_TARGET } from './hub.ts'
import { LINE_TARGETS } from './lines/index.ts'
import { PARTICIPANT_TARGETS } from './participant.ts'
import { POLL_TARGETS } from './polls/index.ts'
import { PROTOCOL_TARGETS } from './protocol.ts'
import { RECORD_TARGETS } from './records.ts'
import { SESSION_TARGETS } from './session.ts'
import { SIGNATURE_TARGETS } from './signatures.ts'
import { TEXT_TARGETS } from './text.ts'
import { WAV_TARGET } from './wav.ts'

export const TARGETS: Target[] = [
  ...PROTOCOL_TARGETS,
  ...TEXT_TARGETS,
  ...SIGNATURE_TARGETS,
  WAV_TARGET,
  ...CIPHERTEXT_TARGETS,
  ...ELGAMAL_TARGETS,
  ...CLASSIC_TARGETS,
  ...LINE_TARGETS,
  ...POLL_TARGETS,
  ...RECORD_TARGETS,
  ...SESSION_TARGETS,
  ...CHAT_TARGETS,
  HUB_TARGET,
  ...PARTICIPANT_TARGETS,
]
