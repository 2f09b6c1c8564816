import { type PollView, verifyRecord } from '@sotto/client'
import { POLL_LIMITS, t, UserError } from '@sotto/protocol'
import { openCryptoWorker } from '../../../workers/platform.ts'

/** Unlike `File.text`, this follows a byte order mark, so it reads what an editor has saved as UTF-16. */
function readText(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(reader.result as string)
    reader.onerror = () => reject(new Error(t('The file could not be read.')))
    reader.readAsText(file)
  })
}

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
