import { bytesToHex } from '@noble/curves/utils.js'
import { FILE_PIECE_BYTES, type FileList, LIMITS } from '@sotto/protocol'
import { type MemoryBudget, release, reserve } from '../../common/memory-budget.ts'

export interface StoredFile {
  readonly id: Uint8Array
  readonly count: number
  /** By index. A file from another node has gaps, until its pieces are asked for. */
  readonly pieces: Uint8Array[]
  /** The seat that is still uploading it. */
  uploader: number | undefined
  readonly isLocal: boolean
  expiresAt: number
}

/** One meeting's sealed files on this node. They count against the same memory limits as masks. */
export class FileStore {
  readonly #files = new Map<string, StoredFile>()
  readonly #budgets: readonly MemoryBudget[]

  constructor(shared: readonly MemoryBudget[]) {
    this.#budgets = [{ bytesLeft: LIMITS.meetingFileBytes, refusal: 'memory' }, ...shared]
  }

  list(test: (file: StoredFile) => boolean = () => true): FileList {
    return [...this.#files.values()]
      .filter((file) => file.uploader === undefined && test(file))
      .map(({ id, count }) => ({ id, pieces: count }))
  }

  find(id: Uint8Array): StoredFile | undefined {
    return this.#files.get(bytesToHex(id))
  }

  /** Reserves a whole file's memory. Returns undefined if there is not enough. */
  add(
    id: Uint8Array,
    count: number,
    uploader: number | undefined,
    expiresAt: number,
  ): StoredFile | undefined {
    if (this.#files.size >= LIMITS.files || reserve(this.#budgets, count * FILE_PIECE_BYTES)) return undefined
    const file = { id: id.slice(), count, pieces: [], uploader, isLocal: uploader !== undefined, expiresAt }
    this.#files.set(bytesToHex(id), file)
    return file
  }

  remove(test: (file: StoredFile) => boolean): void {
    for (const [key, file] of this.#files) {
      if (!test(file)) continue
      this.#files.delete(key)
      release(this.#budgets, file.count * FILE_PIECE_BYTES)
    }
  }
}
