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
  /** The seat that sent it, if that is on this node. */
  readonly owner: number | undefined
  expiresAt: number
}

/** One meeting's sealed files on this node. */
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
    const own = [...this.#files.values()].filter(({ owner }) => owner !== undefined && owner === uploader)
    const ownBytes = FILE_PIECE_BYTES * own.reduce((sum, file) => sum + file.count, count)
    if (Math.max((own.length + 1) / LIMITS.files, ownBytes / LIMITS.meetingFileBytes) > LIMITS.fileShare)
      return undefined
    if (this.#files.size >= LIMITS.files || reserve(this.#budgets, count * FILE_PIECE_BYTES)) return undefined
    const file = { id: id.slice(), count, pieces: [], uploader, owner: uploader, expiresAt }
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
