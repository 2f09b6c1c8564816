import type { DecodeFailure, LimitName, MaskRefusal } from '@sotto/protocol'

/** `range` is a body that is no ciphertext. `unmixed` is from a seat that is not part of the mix. */
export type FrameDrop = DecodeFailure | 'range' | 'epoch' | 'late' | 'early' | 'duplicate' | 'unmixed'

/** `forbidden` is from someone who may not send it. `gone` is for a seat that has left. */
export type MessageDrop = DecodeFailure | 'forbidden' | 'epoch' | 'gone'

/** For another node's partial sums. `version` is that of the masks. `duplicate` would count some node twice. */
export type SumsDrop = 'size' | 'tick' | 'late' | 'epoch' | 'version' | 'duplicate' | 'meeting'

/** Counts for the whole server. None of them depends on what anybody says. */
export class ServerStats {
  ticks = 0
  framesMixed = 0
  readonly framesDropped: Partial<Record<FrameDrop, number>> = {}
  readonly messagesDropped: Partial<Record<MessageDrop, number>> = {}
  readonly masksRefused: Partial<Record<MaskRefusal, number>> = {}
  readonly limitsPassed: Partial<Record<LimitName, number>> = {}
  readonly sumsDropped: Partial<Record<SumsDrop, number>> = {}
  /** Sent to other nodes: partial sums, and all else. */
  readonly clusterBytes = { sums: 0, control: 0 }
  workerRestarts = 0
  threadRestarts = 0
  /** Ticks left out because the mixing threads had fallen behind. */
  ticksSkipped = 0
  refusedForLoad = 0

  passLimit(name: LimitName): void {
    this.limitsPassed[name] = (this.limitsPassed[name] ?? 0) + 1
  }

  refuseMasks(why: MaskRefusal): void {
    this.masksRefused[why] = (this.masksRefused[why] ?? 0) + 1
  }

  dropFrame(why: FrameDrop): void {
    this.framesDropped[why] = (this.framesDropped[why] ?? 0) + 1
  }

  dropSums(why: SumsDrop): void {
    this.sumsDropped[why] = (this.sumsDropped[why] ?? 0) + 1
  }

  dropMessage(why: MessageDrop): void {
    this.messagesDropped[why] = (this.messagesDropped[why] ?? 0) + 1
  }
}
