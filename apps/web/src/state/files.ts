import { t } from '@sotto/protocol'

/** A browser may ask where to save a file before it reads it. */
const REVOKE_MS = 600_000

export function download(name: string, content: string | Uint8Array, type: string): void {
  const href = URL.createObjectURL(new Blob([content as BlobPart], { type }))
  Object.assign(document.createElement('a'), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_MS)
}

/** Unlike `File.text`, this follows a byte order mark, so it reads what an editor has saved as UTF-16. */
export function readText(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(reader.result as string)
    reader.onerror = () => reject(new Error(t('The file could not be read.')))
    reader.readAsText(file)
  })
}
