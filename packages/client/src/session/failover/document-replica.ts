import { equalBytes } from '@noble/curves/utils.js'
import {
  Documents,
  type DocumentVersion,
  type DocumentVersions,
  pack,
  type Part,
  PartJoiner,
} from '@sotto/protocol'
import {
  clampVersion,
  DOCUMENT_NAMES,
  includes,
  isSameVersion,
  type VersionedDocuments,
  versionOf,
  withoutRoomPins,
} from '../document-versions.ts'

/** The host's or a co-host's copies of the documents. One that is ahead of a leading co-host's is kept. */
export class DocumentReplica {
  documents: Documents
  /** Whether the host and a co-host have each changed a document without the other's change. */
  hasConflict = false
  readonly #versions: DocumentVersions
  #leadersVersions: DocumentVersions
  /** The rooms that the pins' numbers stand for. */
  #pinRooms: readonly string[]
  /** The leader's copies of those documents of which this client's may differ. */
  #leaders: Documents = {}
  #hostLeads = false
  readonly #joiner = new PartJoiner()

  constructor({ documents = {}, documentVersions = {} }: VersionedDocuments, roomNames: readonly string[]) {
    this.documents = documents
    this.#versions = { ...documentVersions }
    this.#leadersVersions = documentVersions
    this.#pinRooms = [...roomNames]
  }

  get isCurrent(): boolean {
    return !DOCUMENT_NAMES.some((name) => this.#lacks(name))
  }

  /** What to show. A copy that is ahead takes effect only if this client leads. */
  get inForce(): Documents {
    const unsure = DOCUMENT_NAMES.filter((name) => this.#isAhead(name) || this.#isUnversioned(name))
    return { ...this.documents, ...Object.fromEntries(unsure.map((name) => [name, this.#leaders[name]])) }
  }

  /** The roll, if it has changes that the leader's lacks. */
  get newerRoll(): Documents['roll'] {
    return this.#isAhead('roll') ? this.documents.roll : undefined
  }

  /** Call when a leader starts to send its state from the beginning. */
  restart(): void {
    this.#leaders = {}
  }

  /** Call for each page, before its parts. */
  setLeadersVersions(versions: DocumentVersions, hostLeads: boolean, date: number): void {
    const earlier = this.#leadersVersions
    this.#hostLeads = hostLeads
    this.#leadersVersions = Object.fromEntries(
      DOCUMENT_NAMES.map((name) => [name, clampVersion(versionOf(versions, name), date)]),
    )
    for (const name of DOCUMENT_NAMES) {
      const [held, leaders] = this.#compare(name)
      if (!isSameVersion(leaders, versionOf(earlier, name))) this.#leaders[name] = undefined
      if (!hostLeads) this.hasConflict ||= held[0] > leaders[0] && held[1] < leaders[1]
      else if (!includes(leaders, held)) this.#forget(name)
    }
  }

  addPart(name: keyof Documents, part: Part): void {
    const [held, leaders] = this.#compare(name)
    const own = this.documents[name]
    if (own !== undefined && isSameVersion(held, leaders) && !this.#isUnversioned(name)) return
    const value = this.#joiner.add<unknown>(Documents.shape[name], part)
    if (value === undefined) return
    Object.assign(this.#leaders, { [name]: value })
    if (this.#isAhead(name)) return
    if (own !== undefined && this.#isUnversioned(name) && !this.#hostLeads)
      this.hasConflict ||= !equalBytes(pack(own), pack(value))
    this.documents = { ...this.documents, [name]: value }
    this.#versions[name] = leaders
  }

  /** Call for each page, after its parts. */
  setLeadersRooms(names: readonly string[]): void {
    if (isSameVersion(...this.#compare('pins'))) this.#pinRooms = [...names]
  }

  /** What to lead with. A room's pin is left out if it may have been taken down, or its number may be another room's. */
  forRooms(names: readonly string[]): VersionedDocuments {
    return withoutRoomPins(
      { documents: this.documents, documentVersions: { ...this.#versions } },
      (room) => !this.#lacks('pins') && this.#pinRooms[room - 1] === names[room - 1],
    )
  }

  /** The host's copies always count, or a revoked co-host's could last by having a high version. */
  #forget(name: keyof Documents): void {
    this.documents = { ...this.documents, [name]: undefined }
    this.#versions[name] = [0, 0]
  }

  /** In a conflict the host's copy wins. Only the pins are always the leader's, as are the rooms that they name. */
  #lacks(name: keyof Documents): boolean {
    const [held, leaders] = this.#compare(name)
    return !includes(held, leaders) && (name === 'pins' || held[0] <= leaders[0])
  }

  /** Two copies at the lowest version can differ. */
  #isUnversioned(name: keyof Documents): boolean {
    return this.#compare(name).every((version) => isSameVersion(version, [0, 0]))
  }

  #isAhead(name: keyof Documents): boolean {
    const [held, leaders] = this.#compare(name)
    return !includes(leaders, held) && !this.#lacks(name)
  }

  #compare(name: keyof Documents): [held: DocumentVersion, leaders: DocumentVersion] {
    return [versionOf(this.#versions, name), versionOf(this.#leadersVersions, name)]
  }
}
