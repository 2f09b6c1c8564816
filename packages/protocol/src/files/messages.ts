// Shared files. The server keeps sealed pieces for a while, and every member fetches all of them.
// A client has at most one put and one get outstanding, so the server sets the pace.
import { z } from 'zod'
import { bytes, list, message, u32 } from '../wire/encoding.ts'
import { LIMITS } from '../wire/limits.ts'

/** Bursts of this size share a slow link with the sound. */
export const FILE_PIECE_BYTES = 16 * 1024
const LEAST_PIECES = 4
/** One piece more than the largest file fills, for the seal. */
const MOST_PIECES = LIMITS.fileBytes / FILE_PIECE_BYTES + 1

/** The padded size of a sealed file, which is one of nine. */
export function piecesFor(sealedBytes: number): number {
  const pieces = 2 ** Math.ceil(Math.log2(sealedBytes / FILE_PIECE_BYTES))
  return Math.min(MOST_PIECES, Math.max(LEAST_PIECES, pieces))
}

const [id, index, piece] = [bytes(32), u32.max(MOST_PIECES - 1), bytes(FILE_PIECE_BYTES)]
const pieces = u32.min(LEAST_PIECES).max(MOST_PIECES)

export const FileList = list(z.object({ id, pieces }), LIMITS.files)
export type FileList = z.infer<typeof FileList>
export const FilePiece = message('file-piece', { id, index, piece })

export const FILE_MESSAGES = {
  fromMember: [message('file-put', { id, pieces, index, piece }), message('file-get', { id, index })],
  fromServer: [
    /** `next` is the piece that the server needs next. Without it, the file is refused for want of memory. */
    message('file-stored', { id, next: u32.max(MOST_PIECES).optional() }),
    /** The complete files, the oldest first. It comes on admission, and whenever it changes. */
    message('files', { files: FileList }),
    FilePiece,
  ],
} as const
