import type { KeyBundle, Snapshot } from '@sotto/protocol'
import type { MemberDirectory } from '../../session/member/member-directory.ts'
import type { Contact } from './contact.ts'

/** What snapshots have said about private lines: whether they are on, and each member's key bundle. */
export class ContactDirectory {
  linesOn = false
  readonly #members: MemberDirectory
  readonly #keyBundles = new Map<number, KeyBundle | undefined>()

  constructor(members: MemberDirectory) {
    this.#members = members
  }

  update({ lines = false, notes }: Snapshot): void {
    this.linesOn = lines
    for (const note of notes) if (note.type === 'name') this.#keyBundles.set(note.member, note.keyBundle)
  }

  isCallable(member: number): boolean {
    return this.linesOn && this.#keyBundles.get(member) !== undefined
  }

  /** The key bundle is as the leader gave it, and has not been verified. */
  contactOf(member: number): Contact | undefined {
    const keyBundle = this.#keyBundles.get(member)
    if (!keyBundle || !this.linesOn || !this.#members.has(member)) return undefined
    return { member, name: this.#members.joinedNameOf(member)!, keyBundle }
  }
}
