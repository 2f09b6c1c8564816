import { type PollView, verifyRecord } from '@sotto/client'
import { POLL_LIMITS, t, UserError } from '@sotto/protocol'
import { readText } from '../../../state/files.ts'
import { openCryptoWorker } from '../../../workers/platform.ts'

/** Rejects with a UserError if the file is at fault, and with another error if it could not be checked. */
export async function checkFile(file: File): Promise<PollView> {
  const { recordBytes } = POLL_LIMITS
  if (file.size > recordBytes)
    throw new UserError('limit', t('A record has at most {size} MiB.', { size: recordBytes / 2 ** 20 }))
  const text = await readText(file)
  const worker = openCryptoWorker()
  try {
    return await verifyRecord(text, worker)
  } finally {
    worker.close()
  }
}
