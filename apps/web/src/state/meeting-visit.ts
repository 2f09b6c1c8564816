import {
  createGuestRecord,
  createIdentity,
  type HostRecord,
  mergeRecords,
  Participant,
  withToken,
} from '@sotto/client'
import type { Invite } from '@sotto/protocol'
import { AudioDevices } from '../audio/audio-devices.ts'
import { tabPlatform } from '../workers/platform.ts'
import { ContactKeyVerifier, ownContactKey } from '../features/lines/contact-key-verifier.ts'
import { isOutdated, noteDeparture } from './reload.ts'
import { lockIdentity } from './identity-lock.ts'
import { ConnectionMonitor } from './connection-monitor.ts'
import { keepAwake } from './wake-lock.ts'
import { hostRecordOf, preferences, serverToken, type VisitRecord, visitRecordOf } from './storage.ts'

/** This tab's part in one meeting, from the lobby on. It owns the devices, and remembers enough for a reload. */
export class MeetingVisit {
  readonly devices = new AudioDevices()
  readonly contacts = new ContactKeyVerifier()
  readonly invite: Invite
  /** The meeting was not running when this tab looked, and its user has chosen to wait. */
  readonly joinsEarly: boolean
  /** With one, this tab is the host. */
  hostRecord: HostRecord | undefined
  /** Whether the browser has refused to keep that record. */
  unsaved = false
  /** From joining on. */
  monitor: ConnectionMonitor | undefined
  readonly #ended = new AbortController()
  #saved: VisitRecord
  #participant: Participant | undefined
  #stop = (): void => {}

  constructor(invite: Invite, record: HostRecord | undefined, early = false) {
    this.joinsEarly = early
    this.invite = invite
    this.hostRecord = record
    const name = preferences.read()?.name ?? ''
    const first = { version: 1, guest: createGuestRecord(), name, muted: false, joined: false } as const
    this.#saved = { ...(visitRecordOf(invite.meeting).read() ?? first), host: record !== undefined }
  }

  get saved(): VisitRecord {
    return this.#saved
  }

  join(name: string, mutedByChoice: boolean): Participant {
    const muted = mutedByChoice || this.devices.view.choices.pushToTalk
    const { invite } = this
    const [visit, hostRecord] = [visitRecordOf(invite.meeting), hostRecordOf(invite.meeting)]
    // Another tab may have hosted while this one sat in the lobby.
    const record = this.hostRecord && mergeRecords(hostRecord.read() ?? this.hostRecord, this.hostRecord)
    const onDemand = tabPlatform(this.devices)
    // Every tab loads it now. On demand, its requests would tell the server who needs it, and when.
    const cryptoWorker = onDemand.openCryptoWorker!()
    this.#ended.signal.addEventListener('abort', () => cryptoWorker.close())
    const platform = { ...onDemand, openCryptoWorker: () => cryptoWorker }
    const token = serverToken.read()?.token
    // A host's reload is no wish to open again what a co-host has ended.
    const evenIfEnded = record ? !this.#saved.joined : this.joinsEarly
    const profile = { name, muted, attended: true, evenIfEnded, contactKey: ownContactKey(name) }
    const participant = record
      ? Participant.host(platform, invite.appUrl, profile, token ? withToken(record, token) : record)
      : Participant.join(platform, invite, profile, this.#saved.guest)

    const remember = (): void => {
      const { ending, host, lines } = participant.view
      const outdated = ending !== undefined && isOutdated(ending)
      // A reload ends a private call, and must not put its speaker into the meeting. Nor may it accept another device.
      const closed = ending ? this.#saved.muted : lines.call !== undefined || this.devices.view.changed
      const mutedNow = participant.view.muted || closed
      // Each of these getters builds the whole record, so only the one that this tab has is read.
      this.hostRecord = record && participant.hostRecord
      const guest = record ? this.#saved.guest : participant.guestRecord!
      // Someone who was removed can ask again only as a stranger.
      const identity = ending?.reason === 'removed' ? createIdentity() : guest.identity
      this.#saved = {
        ...this.#saved,
        name,
        muted: mutedNow,
        joined: !ending || outdated,
        guest: { ...guest, identity },
      }
      visit.write(this.#saved)
      // The tab that has taken over has the newer record.
      if (this.hostRecord && ending?.reason !== 'replaced') this.unsaved = !hostRecord.write(this.hostRecord)
      if (host && !ending && location.href !== host.inviteLink)
        history.replaceState(null, '', host.inviteLink)
      if (outdated) noteDeparture()
      if (ending) this.#release()
    }
    const { signal } = this.#ended
    this.#participant = participant
    this.devices.accept()
    remember()
    const unsubscribes = [
      participant.subscribe(remember),
      this.devices.subscribe(() => signal.aborted || remember()),
    ]
    addEventListener('pagehide', noteDeparture, { signal })
    void lockIdentity(this.#saved, signal)
    preferences.write({ version: 1, name })
    this.devices.resume()
    this.devices.onReport = (report) => this.monitor?.record(report)
    this.monitor = new ConnectionMonitor(participant)
    keepAwake(signal)
    this.#stop = () => {
      participant.leave()
      for (const unsubscribe of unsubscribes) unsubscribe()
    }
    return participant
  }

  /** Turns on both mutes, and lets go of the device. */
  closeMicrophone(): void {
    this.devices.closeMicrophone()
    this.#participant?.setMuted(true)
    this.#participant?.lines.setMuted(true)
  }

  close(): void {
    this.#stop()
    this.#release()
  }

  #release(): void {
    this.#ended.abort()
    this.devices.close()
  }
}
