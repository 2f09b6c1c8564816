import { DECODE_FAILURES, type LimitName, type MaskRefusal } from '@sotto/protocol'

/** `range`: the body is not a valid ciphertext. `unmixed`: the sender is not part of the mix. */
export const FRAME_DROPS = [
  ...DECODE_FAILURES,
  'range',
  'epoch',
  'late',
  'early',
  'duplicate',
  'unmixed',
] as const
export type FrameDrop = (typeof FRAME_DROPS)[number]

/** `forbidden`: the sender may not send this message. `gone`: it is for a seat that has left. */
export const MESSAGE_DROPS = [...DECODE_FAILURES, 'forbidden', 'epoch', 'gone'] as const
export type MessageDrop = (typeof MESSAGE_DROPS)[number]

/** For another node's partial sums. `version`: its masks differ. `duplicate`: a node would count twice. */
export const SUMS_DROPS = ['size', 'tick', 'late', 'epoch', 'version', 'duplicate', 'meeting'] as const
export type SumsDrop = (typeof SUMS_DROPS)[number]

/** Counters for the whole server. None of them depends on what anybody says. */
export class ServerStats {
  ticks = 0
  /** Those that the server closed late, because it was waiting for a CPU core. */
  ticksLate = 0
  framesMixed = 0
  readonly framesDropped: Partial<Record<FrameDrop, number>> = {}
  readonly messagesDropped: Partial<Record<MessageDrop, number>> = {}
  readonly masksRefused: Partial<Record<MaskRefusal, number>> = {}
  readonly limitsPassed: Partial<Record<LimitName, number>> = {}
  readonly sumsDropped: Partial<Record<SumsDrop, number>> = {}
  /** Bytes sent to other nodes. `control` is everything but partial sums. */
  readonly clusterBytes = { sums: 0, control: 0 }
  workerRestarts = 0
  threadRestarts = 0
  /** Ticks that were skipped because the threads had fallen behind. */
  ticksSkipped = 0
  refusedForLoad = 0

  exceedLimit(name: LimitName): void {
    this.limitsPassed[name] = (this.limitsPassed[name] ?? 0) + 1
  }

  refuseMasks(reason: MaskRefusal): void {
    this.masksRefused[reason] = (this.masksRefused[reason] ?? 0) + 1
  }

  dropFrame(reason: FrameDrop): void {
    this.framesDropped[reason] = (this.framesDropped[reason] ?? 0) + 1
  }

  dropSums(reason: SumsDrop): void {
    this.sumsDropped[reason] = (this.sumsDropped[reason] ?? 0) + 1
  }

  dropMessage(reason: MessageDrop): void {
    this.messagesDropped[reason] = (this.messagesDropped[reason] ?? 0) + 1
  }
}
