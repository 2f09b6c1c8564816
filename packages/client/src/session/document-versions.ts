// A long document takes minutes to reach the next leader, so leaders' copies can differ. Versions say which to keep.
import { Documents, type DocumentVersion, type DocumentVersions } from '@sotto/protocol'

export interface VersionedDocuments {
  documents?: Documents
  documentVersions?: DocumentVersions
}

export const DOCUMENT_NAMES = Documents.keyof().options

const YEAR_SECONDS = 365 * 24 * 3600

export const versionOf = (versions: DocumentVersions | undefined, name: keyof Documents): DocumentVersion =>
  versions?.[name] ?? [0, 0]

/** Whether a copy at version `a` has every change of one at version `b`. */
export const includes = (a: DocumentVersion, b: DocumentVersion): boolean => a[0] >= b[0] && a[1] >= b[1]

export const isSameVersion = (a: DocumentVersion, b: DocumentVersion): boolean =>
  includes(a, b) && includes(b, a)

/** An altered leader could name a version whose successor cannot be stored. */
export function clampVersion([host, coHosts]: DocumentVersion, date: number): DocumentVersion {
  const most = Math.floor(date / 1000) + YEAR_SECONDS
  return [Math.min(host, most), Math.min(coHosts, most)]
}

/** A version is at least the date, so that it also comes after those that this writer has never seen. */
export function withChanges(
  { documents, documentVersions }: VersionedDocuments,
  changes: Documents,
  writer: 'host' | 'co-host',
  date = 0,
): Required<VersionedDocuments> {
  const next = (count: number): number => Math.max(count + 1, Math.floor(date / 1000))
  const written = { documents: { ...documents }, documentVersions: { ...documentVersions } }
  for (const name of DOCUMENT_NAMES) {
    if (changes[name] === undefined) continue
    const [host, coHosts] = versionOf(documentVersions, name)
    Object.assign(written.documents, { [name]: changes[name] })
    written.documentVersions[name] = writer === 'host' ? [next(host), coHosts] : [host, next(coHosts)]
  }
  return written
}

/** Takes the newer documents from `other`, and in a conflict the host's. Pins stay, since they go with a list of rooms. */
export function withNewerDocuments(
  own: VersionedDocuments,
  other: VersionedDocuments,
): VersionedDocuments & { incomplete?: true } {
  let { documents, documentVersions } = own
  let hasConflict = false
  for (const name of DOCUMENT_NAMES) {
    const [held, offered] = [versionOf(own.documentVersions, name), versionOf(other.documentVersions, name)]
    if (name === 'pins' || includes(held, offered)) continue
    hasConflict ||= !includes(offered, held)
    if (offered[0] < held[0]) continue
    documents = { ...documents, [name]: other.documents?.[name] }
    documentVersions = { ...documentVersions, [name]: offered }
  }
  return { documents, documentVersions, ...(hasConflict && { incomplete: true }) }
}

/** Returns `held` itself if no pin goes. What is left otherwise has the lowest version, so it replaces nobody's copy. */
export function withoutRoomPins(
  held: Required<VersionedDocuments>,
  isSafe: (room: number) => boolean = () => false,
): Required<VersionedDocuments> {
  const { documents, documentVersions } = held
  const pins = documents.pins?.filter(({ room }) => room === undefined || isSafe(room))
  if (pins?.length === documents.pins?.length) return held
  return { documents: { ...documents, pins }, documentVersions: { ...documentVersions, pins: [0, 0] } }
}
