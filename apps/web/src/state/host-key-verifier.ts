import { type Participant, UNNAMED } from '@sotto/client'
import { normalizeName } from './normalize-name.ts'
import { Observable } from './observable.ts'
import { knownHosts } from './storage.ts'

const MAX_KNOWN_HOSTS = 200

/** `changed` means that this browser knows the name, with another key. */
export interface HostVerdict {
  verdict: 'new' | 'recognised' | 'changed'
  name: string
}

/** Checks the host's key against the one that this browser knows for their name (trust on first use). */
export class HostKeyVerifier extends Observable<HostVerdict | undefined> {
  readonly #participant: Participant
  #checkedHost: string | undefined

  constructor(participant: Participant) {
    super(undefined)
    this.#participant = participant
    // The host has the meeting's own key, and nobody to check.
    if (!participant.hostRecord) participant.subscribe(() => this.#check())
  }

  /** The user has made sure that the new key is the host's. */
  accept(): void {
    const name = this.view!.name
    this.#remember(name)
    this.set({ verdict: 'recognised', name })
  }

  #check(): void {
    const { hostKey, people } = this.#participant.view
    const host = people.find((person) => person.host)
    // With no host present the leader is checked, since an impostor's co-host could take the expected name.
    const { name = UNNAMED, me } = host ?? people.find(({ leader }) => leader) ?? {}
    const hostId = `${host !== undefined} ${name}`
    if (
      !hostKey ||
      name === UNNAMED ||
      me ||
      hostId === this.#checkedHost ||
      this.view?.verdict === 'changed'
    )
      return
    this.#checkedHost = hostId

    const hosts = knownHosts.read()?.hosts ?? []
    const underName = hosts.filter((known) => normalizeName(known.name) === normalizeName(name))
    const byKey = hosts.findLast(({ key }) => key === hostKey)
    if (underName.length > 0 && !underName.some(({ key }) => key === hostKey) && (host ?? !byKey)) {
      this.set({ verdict: 'changed', name })
      return this.#participant.setMuted(true)
    }
    if (!this.view && (byKey ?? host))
      this.set({ verdict: byKey ? 'recognised' : 'new', name: byKey?.name ?? name })
    if (host) this.#remember(name)
  }

  #remember(name: string): void {
    const key = this.#participant.view.hostKey!
    const others = (knownHosts.read()?.hosts ?? []).filter(
      (known) => known.key !== key || known.name !== name,
    )
    knownHosts.write({ version: 1, hosts: [...others, { key, name }].slice(-MAX_KNOWN_HOSTS) })
  }
}
